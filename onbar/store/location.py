"""Where a store is, and how to name it without its password."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from onbar.core.errors import UsageError

_ACCEPTED = "give the path of a SQLite file, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
# A mistyped URL or a libpq string must not become the name of a new file, password and all.
_NOT_A_PATH = re.compile(r"://|^(postgres|sqlite)[\w+]*:|(^|\s)(host|dbname|password)\s*=", re.IGNORECASE)
_POSTGRES = ("postgres", "postgresql", "postgresql+psycopg")


@dataclass(frozen=True)
class Location:
    name: str
    """Safe to show."""
    url: URL = field(repr=False)
    path: Path | None = None
    """The file, for SQLite."""

    def is_absent_file(self) -> bool:
        return self.path is not None and not os.path.lexists(self.path)

    def argument(self) -> str:
        """For `--store`. The password is left out, for libpq to find in PGPASSWORD or ~/.pgpass."""
        if self.path:
            return self.name
        url = self.url.difference_update_query(["password", "sslpassword"])
        return URL.create(
            "postgresql", url.username, None, url.host, url.port, url.database, url.query
        ).render_as_string()

    def without_password(self, message: str) -> str:
        query = self.url.normalized_query
        for secret in (self.url.password, *query.get("password", ()), *query.get("sslpassword", ())):
            if secret:
                message = message.replace(secret, "***")
        return message


def locate(store: str | os.PathLike[str] | None) -> Location:
    if store is None:
        store = os.environ.get("ONBAR_STORE") or platformdirs.user_data_path("onbar", False) / "store.db"
    if not isinstance(store, str | os.PathLike):
        raise UsageError(f"a store cannot be a {type(store).__name__}; {_ACCEPTED}")
    text = os.fspath(store)
    if not _NOT_A_PATH.search(text):
        return _file(text)
    url = _parse(text)
    if url.get_backend_name() == "sqlite" and not (url.host or url.username or url.query):
        return _file(url.database or "")
    if url.drivername not in _POSTGRES:
        raise UsageError(f"this {url.drivername}:// URL names no store; {_ACCEPTED}")
    shown = url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
    return Location(shown, url.set(drivername="postgresql+psycopg"))


def _parse(text: str) -> URL:
    # The text is never quoted: in a URL that does not parse, any part could be the password.
    if text.count("@") > 1 and not text.startswith("sqlite"):
        raise UsageError("the store's URL has more than one \"@\"; write each but the host's as %40")
    try:
        return make_url(text)
    except (ArgumentError, ValueError):
        raise UsageError(f"the store's URL cannot be read; {_ACCEPTED}") from None


def _file(text: str) -> Location:
    if not text.strip() or text == ":memory:" or "\0" in text:
        raise UsageError(f"{text!r} names no store; {_ACCEPTED}")
    try:
        path = Path(text).expanduser().absolute()
    except RuntimeError:
        raise UsageError(f"the home folder in {text!r} is unknown") from None
    return Location(str(path), URL.create("sqlite", database=str(path)), path)

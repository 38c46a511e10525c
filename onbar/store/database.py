"""Connections and transactions, and all that differs in them between SQLite and PostgreSQL."""

import hashlib
import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, create_engine, event, exc, inspect, text

from onbar.core.errors import OnbarError, UsageError
from onbar.store.errors import StoreError
from onbar.store.location import Location
from onbar.store.schema import FORMAT, FORMAT_TABLE

_WAIT_SECONDS = 60
"""How long a writer waits for another."""
_CONNECT_SECONDS = 10


class Database:
    """An open store at the current format. Shared by its tenants, and by threads."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.is_sqlite = location.path is not None
        self._engine = _sqlite(location, location.path) if location.path else _postgres(location)
        self._thread = threading.local()
        self._closed = False
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Every statement inside sees the store as it was at one moment."""
        with self._connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, *subject: str) -> Iterator[Connection]:
        """One transaction. Writers of the same subject take turns, in this process or any other."""
        if getattr(self._thread, "is_writing", False):
            raise UsageError("a function that changes the store's data cannot itself write to the store")
        self._thread.is_writing = True
        try:
            with self._connect() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                else:
                    digest = hashlib.sha256(json.dumps(["onbar", *subject]).encode()).digest()
                    lock = int.from_bytes(digest[:8], signed=True)
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'")
                    connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": lock})
                yield connection
                connection.commit()
        finally:
            self._thread.is_writing = False

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        if self._closed:
            raise UsageError(f"the store {self.location.name} has been closed")
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.StatementError, exc.TimeoutError) as error:
            cause = getattr(error, "orig", None) or error
            if isinstance(cause, OnbarError):
                raise cause from None
            if getattr(cause, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise _not_a_store(self.location, "it is not a SQLite database") from None
            reason = self.location.without_password(" ".join(str(cause).split()))
            raise StoreError(f"the store {self.location.name} cannot be used: {reason}") from None

    def _prepare(self) -> None:
        with self.read() as connection:
            is_current = self._is_current(connection)
        if not is_current:
            from onbar.store.migrations import upgrade

            with self.write("format") as connection:
                # Another process may have got here first.
                if not self._is_current(connection):
                    upgrade(connection)
        if self.is_sqlite:
            self._use_write_ahead_log()

    def _is_current(self, connection: Connection) -> bool:
        """False for a store that is empty or behind. Raises for one that must be left alone."""
        tables = inspect(connection).get_table_names()
        if FORMAT_TABLE not in tables:
            others = [name for name in tables if self.is_sqlite or name.startswith("onbar_")]
            if others:
                raise _not_a_store(self.location, f'it holds other tables, such as "{others[0]}"')
            if not self.is_sqlite:
                self._require_unicode(connection)
            return False
        found = connection.scalars(text(f"SELECT version_num FROM {FORMAT_TABLE}")).all()
        if len(found) != 1:
            raise _not_a_store(self.location, f"{FORMAT_TABLE} does not name one format")
        stored = str(found[0])
        if not (stored.isdecimal() and len(stored) == len(FORMAT) and "0001" <= stored <= FORMAT):
            raise StoreError(
                f"the store {self.location.name} is from a newer release of onbar (its format is {stored}; "
                f"this release reads up to {FORMAT}). It was left untouched; upgrade onbar to open it"
            )
        return stored == FORMAT

    def _require_unicode(self, connection: Connection) -> None:
        encoding = connection.scalar(text("SHOW server_encoding"))
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise StoreError(
                f"the database {self.location.name} is encoded as {encoding}, which cannot hold all text; "
                "create one with ENCODING 'UTF8'"
            )

    def _use_write_ahead_log(self) -> None:
        """Lets readers go on during a write. It changes the file, so it waits until the file is known."""
        deadline = time.monotonic() + _WAIT_SECONDS
        with self._connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                    return
                except exc.OperationalError as error:
                    name = getattr(error.orig, "sqlite_errorname", "")
                    if name.startswith("SQLITE_READONLY"):
                        return
                    # SQLite does not wait for this lock by itself.
                    if not name.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)


def _not_a_store(location: Location, reason: str) -> StoreError:
    return StoreError(f"{location.name} is not an onbar store: {reason}. It was left untouched")


def _sqlite(location: Location, path: Path) -> Engine:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            raise _not_a_store(location, "it is a folder" if path.is_dir() else "it is not a plain file")
        # SQLite takes a file of one byte for an empty one, and would overwrite it.
        if path.exists() and path.stat().st_size == 1:
            raise _not_a_store(location, "it is not a SQLite database")
    except OSError as error:
        raise StoreError(f"the store {path} cannot be opened: {error.strerror} ({error.filename})") from None
    # With no isolation level the driver begins no transaction, so `read` and `write` choose the kind.
    options = {"timeout": _WAIT_SECONDS, "isolation_level": None}
    engine = create_engine(location.url, connect_args=options, max_overflow=-1, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")

    return engine


def _postgres(location: Location) -> Engine:
    url = location.url.update_query_dict({"client_encoding": "utf8"})
    if "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS)})
    try:
        return create_engine(
            url,
            # A writer must see what was committed while it waited for its lock.
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            pool_timeout=_WAIT_SECONDS,
            hide_parameters=True,
        )
    except ImportError:
        raise StoreError('a PostgreSQL store needs its driver: pip install "onbar[postgres]"') from None
    except exc.ArgumentError as error:
        reason = location.without_password(str(error))
        raise UsageError(f"the URL of the store {location.name} cannot be used: {reason}") from None

"""Connections and transactions, and all that differs in them between SQLite and PostgreSQL."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Engine,
    Table,
    create_engine,
    exc,
    inspect,
    select,
    text,
    tuple_,
)

from onbar.core.errors import OnbarError, UsageError
from onbar.store import sqlite
from onbar.store.errors import DiskFullError, StoreError
from onbar.store.location import Location
from onbar.store.schema import FORMAT, FORMAT_TABLE
from onbar.store.sqlite import WAIT_SECONDS
from onbar.store.watcher import Watcher

_CONNECT_SECONDS = 10
_POSTGRES_DISK_FULL = "53100"


class Database:
    """An open store at the current format. Shared by its tenants, and by threads."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.is_sqlite = location.path is not None
        self.watcher = Watcher(self)
        self._thread = threading.local()
        self._closed = False
        self._resources = ExitStack()
        self._is_read_only = False
        self._unlocked_file: Path | None = None
        """Set where the file is read in place, without the right to write it."""
        try:
            if location.path:
                self._open_file(location.path)
            else:
                self._use(_postgres(location))
                self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.watcher.close()
        self._closed = True
        self._resources.close()

    def own_connection(self) -> Any:
        """The driver's connection, outside the pool. The caller closes it."""
        with self._explained():
            arguments, options = self._engine.dialect.create_connect_args(self._engine.url)
            return self._engine.dialect.connect(*arguments, **options)

    def _use(self, engine: Engine) -> None:
        self._engine = engine
        self._resources.callback(engine.dispose)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Every statement inside sees the store as it was at one moment."""
        with self._connect() as connection, self._unchanged():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
                # SQLite takes its lock at the first read, so make one here.
                sqlite.patiently(connection, "PRAGMA schema_version")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        file = self._unlocked_file
        version = sqlite.unguarded_version(file) if file else None
        yield
        if file and version is not None and file.stat().st_mtime_ns != version:
            raise StoreError(f"the read-only store {file} was written while it was read; read it again")

    @contextmanager
    def write(self, *subject: str, wait_seconds: float = WAIT_SECONDS) -> Iterator[Connection]:
        """One transaction. Writers of the same subject take turns, in this process or any other."""
        if self._is_read_only:
            raise StoreError(
                f"the store {self.location.name} is read-only; to change it, get the right to write the "
                "file and its folder, or work on a copy"
            )
        if getattr(self._thread, "is_writing", False):
            raise UsageError("a function that changes the store's data cannot itself write to the store")
        self._thread.is_writing = True
        try:
            with self._connect() as connection:
                if self.is_sqlite:
                    connection.begin()
                    sqlite.patiently(connection, "BEGIN IMMEDIATE", wait_seconds)
                else:
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{wait_seconds}s'")
                    self.lock(connection, *subject)
                yield connection
                if self.is_sqlite:
                    # Until a new file has its write-ahead log, a commit waits for readers.
                    sqlite.patiently(connection, "COMMIT")
                connection.commit()
        finally:
            self._thread.is_writing = False

    def lock(self, connection: Connection, *subject: str) -> None:
        """Makes a write take turns with those of another subject too. On SQLite all writes take turns."""
        if not self.is_sqlite:
            digest = hashlib.sha256(json.dumps(["onbar", *subject]).encode()).digest()
            lock = int.from_bytes(digest[:8], signed=True)
            connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": lock})

    def require_room(self, connection: Connection) -> None:
        """Ends a large write while the disk still has the room that undoing it takes."""
        if self.location.path and not sqlite.has_room(connection, self.location.path):
            raise self._full()

    def _full(self) -> DiskFullError:
        return DiskFullError(
            f"the store {self.location.name} cannot grow: its disk is full, or the file is at its largest "
            "size. Free some space, or choose another store with --store"
        )

    def give_back(self, *rows: tuple[Table, ColumnElement[bool], int]) -> None:
        """Deletes rows from a full store, and shrinks its file. Each kind goes in batches of that size."""
        for table, condition, batch in rows:
            some = select(*table.primary_key).where(condition).limit(batch)
            deletion = table.delete().where(tuple_(*table.primary_key).in_(some))
            deleted = batch
            while deleted == batch:
                if self.is_sqlite:
                    with self._connect() as connection:
                        sqlite.empty_log(connection)
                with self.write("space") as connection:
                    deleted = connection.execute(deletion).rowcount
        if self.is_sqlite:
            with self._connect() as connection:
                sqlite.shrink(connection)

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        if self._closed:
            raise UsageError(f"the store {self.location.name} has been closed")
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.StatementError, exc.TimeoutError, sqlite3.Error) as error:
            cause = getattr(error, "orig", None) or error
            if isinstance(cause, OnbarError):
                raise cause from None
            code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
            if code == "SQLITE_NOTADB":
                raise _not_a_store(self.location, "it is not a SQLite database") from None
            if code in ("SQLITE_FULL", _POSTGRES_DISK_FULL):
                raise self._full() from None
            reason = self.location.without_password(" ".join(str(cause).split()))
            # A quota or a limit on a file's size shows only as a write that failed.
            kind = DiskFullError if code == "SQLITE_IOERR_WRITE" else StoreError
            raise kind(f"the store {self.location.name} cannot be used: {reason}") from None

    def _open_file(self, path: Path) -> None:
        _check_file(self.location, path)
        if sqlite.is_read_only(path):
            self._open_read_only(path)
            self._is_read_only = True
            return
        self._use(sqlite.writable_engine(path))
        if not (path.exists() and path.stat().st_size):
            with self._connect() as connection:
                # Only a new file can be set to shrink without being rebuilt.
                sqlite.patiently(connection, "PRAGMA auto_vacuum = INCREMENTAL")
        self._bring_up_to_date()
        with self._connect() as connection:
            # The log lets readers go on during a write. It changes the file, so that must be known first.
            sqlite.patiently(connection, "PRAGMA journal_mode = WAL")

    def _open_read_only(self, path: Path) -> None:
        if not sqlite.has_log_without_index(path):
            self._use(sqlite.read_only_engine(path))
            with self.read() as connection:
                if self._is_current(connection):
                    self._unlocked_file = path
                    return
        # The file must be changed before it can be read, so a private copy is.
        try:
            copy = Path(self._resources.enter_context(TemporaryDirectory(prefix="onbar-"))) / "store.db"
            with self._explained():
                sqlite.copy(path, copy)
        except OSError as error:
            raise StoreError(f"the read-only store {path} cannot be copied for reading: {error}") from None
        self._use(sqlite.writable_engine(copy))
        self._bring_up_to_date()

    def _bring_up_to_date(self) -> None:
        with self.read() as connection:
            if self._is_current(connection):
                return
        from onbar.store.migrations import upgrade

        with self.write("format") as connection:
            # Another process may have got here first.
            if not self._is_current(connection):
                upgrade(connection)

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


def _not_a_store(location: Location, reason: str) -> StoreError:
    return StoreError(f"{location.name} is not an onbar store: {reason}. It was left untouched")


def _check_file(location: Location, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            raise _not_a_store(location, "it is a folder" if path.is_dir() else "it is not a plain file")
        # SQLite takes a file of one byte for an empty one, and would overwrite it.
        if path.exists() and path.stat().st_size == 1:
            raise _not_a_store(location, "it is not a SQLite database")
    except OSError as error:
        raise StoreError(f"the store {path} cannot be opened: {error.strerror} ({error.filename})") from None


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
            pool_timeout=WAIT_SECONDS,
            hide_parameters=True,
        )
    except ImportError:
        raise StoreError('a PostgreSQL store needs its driver: pip install "onbar[postgres]"') from None
    except exc.ArgumentError as error:
        reason = location.without_password(str(error))
        raise UsageError(f"the URL of the store {location.name} cannot be used: {reason}") from None

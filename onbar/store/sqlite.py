"""What a SQLite file needs: waits that Ctrl+C ends, reading without writing, and care for the disk."""

import os
import shutil
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, QueuePool, create_engine

WAIT_SECONDS = 60
"""How long a writer waits for another."""
# Python handles no signal while SQLite waits for a lock, so each of those waits is short.
_TRY_SECONDS = 0.1
_PAGES_AT_ONCE = 64

exiting = threading.Event()
"""A command sets this on Ctrl+C, which reaches only its main thread, to end the waits of the others."""
_EXITING_SECONDS = 1


def writable_engine(path: Path) -> Engine:
    return create_engine(
        "sqlite://",
        creator=lambda: _connect(path),
        poolclass=QueuePool,
        max_overflow=-1,
        hide_parameters=True,
    )


def read_only_engine(path: Path) -> Engine:
    """Each transaction has a new connection, since the file's owner may come and go between them."""

    def connect() -> sqlite3.Connection:
        # To read a store that nobody has open, SQLite would create the log's files, unless it is immutable.
        is_in_use = _beside(path, "wal").exists() or _beside(path, "journal").exists()
        return _connect(path, "mode=ro" if is_in_use else "immutable=1")

    return create_engine("sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True)


def _connect(path: Path, query: str = "") -> sqlite3.Connection:
    # With no isolation level the driver begins no transaction, so `read` and `write` choose the kind.
    connection = sqlite3.connect(
        f"{path.as_uri()}?{query}" if query else path,
        uri=bool(query),
        timeout=_TRY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        connection.execute("PRAGMA foreign_keys = ON")
        _retry(lambda: connection.execute("PRAGMA synchronous = FULL"), WAIT_SECONDS)
    except BaseException:
        connection.close()
        raise
    return connection


def patiently(connection: Connection, statement: str, seconds: float = WAIT_SECONDS) -> None:
    """Runs a statement that may have to wait for a lock."""
    _retry(lambda: _driver(connection).execute(statement).fetchall(), seconds)


def _retry(action: Callable[[], object], seconds: float) -> None:
    started = time.monotonic()
    while True:
        try:
            action()
            return
        except sqlite3.OperationalError as error:
            most = min(seconds, _EXITING_SECONDS) if exiting.is_set() else seconds
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > started + most:
                raise
        # SQLite does not wait for every kind of lock by itself.
        time.sleep(0.01)


def _driver(connection: Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def pragma(connection: Connection, name: str) -> int:
    return int(connection.exec_driver_sql(f"PRAGMA {name}").scalar_one())


def _beside(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}-{suffix}")


def is_read_only(path: Path) -> bool:
    can_have_log = os.access(path.resolve().parent, os.W_OK) or os.access(_beside(path, "shm"), os.W_OK)
    return path.exists() and not (os.access(path, os.W_OK) and can_have_log)


def unguarded_version(path: Path) -> int | None:
    """Changes when a file is written that is being read as immutable, and so without locks."""
    return None if _beside(path, "wal").exists() else path.stat().st_mtime_ns


def has_log_without_index(path: Path) -> bool:
    """As a backup may. SQLite must write the index in order to read the log."""
    return _beside(path, "wal").exists() and not _beside(path, "shm").exists()


def copy(path: Path, target: Path) -> None:
    if has_log_without_index(path):
        shutil.copyfile(path, target)
        shutil.copyfile(_beside(path, "wal"), _beside(target, "wal"))
        return
    with read_only_engine(path).connect() as source, closing(sqlite3.connect(target)) as duplicate:
        _driver(source).backup(duplicate)


def has_room(connection: Connection, path: Path) -> bool:
    """Whether the open transaction fits in the log, and then in the file.

    Once the log holds more than the file can take, nothing can be written, not even a deletion.
    """
    size = pragma(connection, "page_count") * pragma(connection, "page_size")
    if sys.platform != "win32":
        import resource

        most = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
        if most != resource.RLIM_INFINITY and size > most:
            return False
    return 2 * (size - path.stat().st_size) <= shutil.disk_usage(path.resolve().parent).free


def empty_log(connection: Connection) -> None:
    """Does what it can while others read."""
    _driver(connection).execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def shrink(connection: Connection) -> None:
    """Gives the file's free pages back to the disk."""
    driver = _driver(connection)
    empty_log(connection)
    if pragma(connection, "auto_vacuum"):
        for _ in range(0, pragma(connection, "freelist_count"), _PAGES_AT_ONCE):
            # Only a script is stepped to its end, and each step frees one page.
            driver.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")
            empty_log(connection)
        return
    # A file of the first release can only be rebuilt, which takes room for a copy of what it holds.
    try:
        driver.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
    finally:
        empty_log(connection)

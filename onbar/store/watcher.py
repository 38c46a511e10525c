"""One thread for a store, which learns what flows were written, whichever process wrote them."""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing
from typing import Any, Protocol

from sqlalchemy import Connection, func, select

from onbar.store.errors import StoreError
from onbar.store.schema import flows

_CHANNEL = "onbar_flows"
_TICK_SECONDS = 0.25
_RETRY_SECONDS = 1
# A connection that only listens would never notice that its server has gone.
_PING_SECONDS = 30
_log = logging.getLogger(__name__)


class _Source(Protocol):
    is_sqlite: bool

    def read(self) -> AbstractContextManager[Connection]: ...

    def own_connection(self) -> Any: ...


def announce(connection: Connection, tenant: str, flow_id: str) -> None:
    """PostgreSQL tells every watcher when the transaction commits. SQLite's watchers poll."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_notify(_CHANNEL, _key(tenant, flow_id))))


def _key(tenant: str, flow_id: str) -> str:
    """A digest, since every user of the database may listen."""
    return hashlib.sha256(json.dumps([tenant, flow_id]).encode()).hexdigest()


class Watcher:
    """Its thread runs while anything is watched."""

    def __init__(self, database: _Source) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._watches: dict[object, tuple[str, str, Callable[[], object]]] = {}
        self._running: tuple[threading.Thread, threading.Event] | None = None

    def watch(self, tenant: str, flow_id: str, listener: Callable[[], object]) -> Callable[[], None]:
        token = object()
        with self._lock:
            self._watches[token] = (tenant, _key(tenant, flow_id), listener)
            if self._running is None:
                stop = threading.Event()
                thread = threading.Thread(target=self._run, args=(stop,), name="onbar-watcher", daemon=True)
                self._running = (thread, stop)
                thread.start()
        return lambda: self._end(token)

    def close(self) -> None:
        self._end(*self._watches.copy())

    def _end(self, *tokens: object) -> None:
        with self._lock:
            for token in tokens:
                self._watches.pop(token, None)
            if self._watches or self._running is None:
                return
            (thread, stop), self._running = self._running, None
        stop.set()
        if thread is not threading.current_thread():
            thread.join()

    def _run(self, stop: threading.Event) -> None:
        last_fault = None
        while not stop.is_set():
            try:
                with closing(self._poll(stop) if self._database.is_sqlite else self._listen(stop)) as rounds:
                    for written in rounds:
                        self._tell(written)
                        last_fault = None
            except Exception as error:
                # The store may come back, so go on, but say so only once.
                if str(error) != last_fault:
                    _log.warning("cannot watch the store: %s", error)
                last_fault = str(error)
                stop.wait(_RETRY_SECONDS)

    def _tell(self, written: set[str]) -> None:
        for _, key, listener in self._watches.copy().values() if written else ():
            try:
                if key in written:
                    listener()
            except StoreError:
                # The watching starts again, and its first round names every flow.
                raise
            except Exception:
                _log.exception("a flow's listener failed")

    def _poll(self, stop: threading.Event) -> Generator[set[str], None, None]:
        counters = (flows.c.created_at, flows.c.changes, flows.c.note_changes)
        seen: dict[str, object] = {}
        while not stop.wait(_TICK_SECONDS):
            watches = self._watches.copy().values()
            wanted = flows.c.tenant.in_({tenant for tenant, _, _ in watches})
            with self._database.read() as connection:
                rows = connection.execute(select(flows.c.tenant, flows.c.id, *counters).where(wanted))
                stored = {_key(row.tenant, row.id): tuple(row) for row in rows}
            now: dict[str, object] = {key: stored.get(key, "deleted") for _, key, _ in watches}
            yield {key for key in now if now[key] != seen.get(key)}
            seen = now

    def _listen(self, stop: threading.Event) -> Generator[set[str], None, None]:
        with closing(self._database.own_connection()) as connection:
            connection.autocommit = True
            connection.execute(f"LISTEN {_CHANNEL}")
            # Any flow may have been written while nothing listened.
            yield {key for _, key, _ in self._watches.copy().values()}
            pinged = time.monotonic()
            while not stop.is_set():
                yield {each.payload for each in connection.notifies(timeout=_TICK_SECONDS, stop_after=1)}
                if time.monotonic() > pinged + _PING_SECONDS:
                    connection.execute("SELECT 1")
                    pinged = time.monotonic()

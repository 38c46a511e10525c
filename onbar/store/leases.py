"""Counts open streams for all the processes that share a store.

Each stream has a row that its process renews, so the places of a process that was killed free themselves.
"""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import func, select

from onbar.core.errors import OnbarError
from onbar.core.quota import require_room_for_stream
from onbar.store.columns import now_ms
from onbar.store.database import Database
from onbar.store.schema import streams

LEASE_MS = 60_000
_RENEW_SECONDS = 20.0
_IDS_AT_ONCE = 500
_log = logging.getLogger(__name__)


class StreamLeases:
    """Those of one process. Its thread runs only while it has any."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[str, str] = {}
        """Each lease's tenant, by its id."""
        self._lock = threading.Lock()
        self._is_renewing = False
        self._closed = threading.Event()

    @contextmanager
    def hold(self, database: Database, tenant: str, most: int) -> Iterator[None]:
        """`database` is the tenant's view, which words its errors."""
        id = uuid.uuid4().hex
        with database.write(tenant, "streams") as connection:
            lapsed = streams.c.expires_at < now_ms()
            connection.execute(streams.delete().filter_by(tenant=tenant).where(lapsed))
            held = connection.scalar(select(func.count()).select_from(streams).filter_by(tenant=tenant))
            require_room_for_stream(held or 0, most)
            connection.execute(streams.insert().values(id=id, tenant=tenant, expires_at=now_ms() + LEASE_MS))
        try:
            with self._lock:
                self._held[id] = tenant
                if not self._is_renewing:
                    threading.Thread(target=self._keep_renewing, name="onbar-leases", daemon=True).start()
                    self._is_renewing = True
            yield
        finally:
            self._release(id)

    def _release(self, id: str) -> None:
        # No lock is taken, since the garbage collector may get here on a thread that holds it.
        if (tenant := self._held.pop(id, None)) is None:
            return
        # A row that cannot be deleted lapses.
        with suppress(OnbarError), self._database.write(tenant, "streams") as connection:
            connection.execute(streams.delete().filter_by(id=id))

    def _keep_renewing(self) -> None:
        while not self._closed.wait(_RENEW_SECONDS):
            with self._lock:
                if not self._held:
                    self._is_renewing = False
                    return
            try:
                self.renew()
            except OnbarError as error:
                _log.warning("cannot renew the leases of streams: %s", error)

    def renew(self) -> None:
        held, expires_at = self._held.copy(), now_ms() + LEASE_MS
        ids = list(held)
        for first in range(0, len(ids), _IDS_AT_ONCE):
            some = ids[first : first + _IDS_AT_ONCE]
            with self._database.write("leases") as connection:
                renewal = streams.update().where(streams.c.id.in_(some)).values(expires_at=expires_at)
                renewed = set(connection.scalars(renewal.returning(streams.c.id)))
                # A lease that lapsed while the store was out of reach counts again, as its stream is open.
                for id in (set(some) - renewed) & self._held.copy().keys():
                    connection.execute(streams.insert().values(id=id, tenant=held[id], expires_at=expires_at))

    def close(self) -> None:
        self._closed.set()
        for id in self._held.copy():
            self._release(id)

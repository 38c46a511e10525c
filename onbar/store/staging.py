"""Writes a collection in many short transactions, and shows it in one.

So a long collect neither holds the store's lock nor keeps its events in memory, and whenever it stops,
readers see the collection as it was before or as it is after.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Connection, select

from onbar.store.collections import (
    EVENT_FIELDS,
    Collection,
    encode_bars,
    merge_small_blocks,
    read_collections,
)
from onbar.store.columns import now_ms
from onbar.store.errors import DiskFullError, StoreError
from onbar.store.quotas import event_bytes, write_within
from onbar.store.schema import bar_blocks, collections, events, other_bar_blocks
from onbar.store.sqlite import WAIT_SECONDS
from onbar.store.store import Store

if TYPE_CHECKING:
    from onbar.market import Bars

_ABANDONED_AFTER_MS = 24 * 3_600_000
_EVENTS_DELETED_AT_ONCE = 1000


class OvertakenError(Exception):
    """Another writer changed the collection first. Read it again, and start over."""


class Staging:
    """A collection that is being written. Leaving its `with` block discards what was not committed."""

    def __init__(self, store: Store, planned: Collection, base: Collection | None, extends: bool) -> None:
        """`planned` takes the place of `base`. If it `extends` it, add only what comes after it."""
        self._database = store._database
        self._tenant = store.tenant
        self._quota = store.quota
        self._planned = planned
        self._base = base
        self._extended = base if extends else None
        self._events = self._extended.events if self._extended else 0
        row = {
            "tenant": self._tenant,
            "published_id": planned.id,
            "version": planned.version,
            "params": planned.params,
            "symbol": planned.symbol,
            "timeframe": planned.timeframe,
            "digest": planned.digest,
        }
        with self._lock() as connection:
            insert = collections.insert().values(**row, staged=True, **self._contents())
            self._serial = connection.execute(insert.returning(collections.c.id)).scalar_one()
        self._owner = {"tenant": self._tenant, "collection_id": self._serial}
        self._leftovers = [self._serial]
        self._other_timeframes: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        # No reader sees these rows, and a later collect removes them if this one cannot.
        with suppress(StoreError):
            if isinstance(error, DiskFullError):
                self._give_back()
                return
            # Whoever stopped the collect is not kept waiting for the lock again.
            wait_seconds = WAIT_SECONDS if error is None else 1
            for serial in self._leftovers:
                with self._lock(wait_seconds) as connection:
                    connection.execute(collections.delete().filter_by(id=serial, staged=True))

    def _give_back(self) -> None:
        # A commit that reported an error may have lasted, and what it showed must stay.
        staged = select(collections.c.id).filter_by(id=self._serial, staged=True).correlate(None)
        self._database.give_back(
            (bar_blocks, bar_blocks.c.collection_id.in_(staged), 1),
            (other_bar_blocks, other_bar_blocks.c.collection_id.in_(staged), 1),
            (events, events.c.collection_id.in_(staged), _EVENTS_DELETED_AT_ONCE),
            (collections, collections.c.id.in_(staged), 1),
        )

    def add_events(self, rows: Sequence[tuple[Any, ...]]) -> None:
        """Each row holds the EVENT_FIELDS."""
        if not rows:
            return
        values = [
            dict(zip(EVENT_FIELDS, row, strict=True), position=position, **self._owner)
            for position, row in enumerate(rows, self._events)
        ]
        with self._write() as connection:
            connection.execute(events.insert(), values)
            # The time lets the key find these rows, without a walk over the earlier ones.
            since = events.c.bar_time >= min(row["bar_time"] for row in values)
            are_new = events.c.collection_id == self._serial, since, events.c.position >= self._events
            _add_event_bytes(connection, self._serial, event_bytes(connection, *are_new))
        self._events += len(rows)

    def add_others(self, others: "Mapping[str, Bars]", stored: Mapping[str, int]) -> None:
        """`stored` tells how many of each symbol's first bars the base already has."""
        for symbol, bars in others.items():
            self._other_timeframes[symbol] = bars.timeframe
            kept = stored.get(symbol, 0) if self._extended else 0
            for first, block in encode_bars(bars[kept:]):
                place = {"symbol": symbol, "timeframe": bars.timeframe, "first_index": kept + first}
                with self._write() as connection:
                    connection.execute(other_bar_blocks.insert().values(**place, **block, **self._owner))

    def commit(self, bars: "Bars") -> Collection:
        """`bars` are all that the run processed."""
        return self.append(bars[self._extended.bars if self._extended else 0 :])

    def append(self, bars: "Bars", also: Callable[[Connection], None] | None = None) -> Collection:
        """Commits, given only the new bars. `also` writes in the transaction that shows them."""
        kept = self._extended.bars if self._extended else 0
        for first, block in encode_bars(bars):
            with self._write() as connection:
                connection.execute(
                    bar_blocks.insert().values(first_index=kept + first, **block, **self._owner)
                )
        with self._write() as connection:
            self._require_base(connection)
            serial = self._graft(connection, self._extended) if self._extended else self._swap(connection)
            shown = collections.update().filter_by(id=serial).values(staged=False, **self._contents())
            connection.execute(shown)
            if also:
                also(connection)
            # Other writers of this collection started from the old one, so their work is void too.
            is_void = collections.c.digest == self._planned.digest
            is_abandoned = collections.c.updated_at < now_ms() - _ABANDONED_AFTER_MS
            staged = select(collections.c.id).filter_by(tenant=self._tenant, staged=True)
            self._leftovers = list(connection.scalars(staged.where(is_void | is_abandoned)))
        return replace(self._planned, events=self._events, serial=serial)

    def _require_base(self, connection: Connection) -> None:
        shown = read_collections(connection, self._tenant, digest=self._planned.digest)
        expected = [(self._base.serial, self._base.bars)] if self._base else []
        if [(each.serial, each.bars) for each in shown] != expected:
            raise OvertakenError

    def _graft(self, connection: Connection, onto: Collection) -> int:
        moved = connection.scalar(select(collections.c.event_bytes).filter_by(id=self._serial)) or 0
        _add_event_bytes(connection, onto.serial, moved)
        _add_event_bytes(connection, self._serial, -moved)
        for table in (events, bar_blocks, other_bar_blocks):
            connection.execute(table.update().filter_by(**self._owner).values(collection_id=onto.serial))
        owner = {"tenant": self._tenant, "collection_id": onto.serial}
        merge_small_blocks(connection, bar_blocks, onto.timeframe, owner)
        for symbol, timeframe in self._other_timeframes.items():
            own = owner | {"symbol": symbol, "timeframe": timeframe}
            merge_small_blocks(connection, other_bar_blocks, timeframe, own)
        return onto.serial

    def _swap(self, connection: Connection) -> int:
        if self._base:
            connection.execute(collections.update().filter_by(id=self._base.serial).values(staged=True))
        return int(self._serial)

    def _contents(self) -> dict[str, Any]:
        planned = self._planned
        return {
            "manifest": planned.manifest.model_dump(),
            "start_time": planned.start,
            "end_time": planned.end,
            "first_bar_time": planned.first_bar_time,
            "last_bar_time": planned.last_bar_time,
            "bars": planned.bars,
            "warmup": planned.warmup,
            "tick_size": planned.tick_size,
            "events": self._events,
            "updated_at": now_ms(),
        }

    @contextmanager
    def _lock(self, wait_seconds: float = WAIT_SECONDS) -> Iterator[Connection]:
        subject = self._tenant, "collection", self._planned.digest
        with self._database.write(*subject, wait_seconds=wait_seconds) as connection:
            yield connection

    @contextmanager
    def _write(self) -> Iterator[Connection]:
        subject = self._tenant, "collection", self._planned.digest
        with write_within(self._quota, self._database, *subject) as connection:
            touch = collections.update().filter_by(id=self._serial).values(updated_at=now_ms())
            if not connection.execute(touch).rowcount:
                raise OvertakenError
            yield connection
            self._database.require_room(connection)


def _add_event_bytes(connection: Connection, serial: int, size: int) -> None:
    total = collections.c.event_bytes + size
    connection.execute(collections.update().filter_by(id=serial).values(event_bytes=total))

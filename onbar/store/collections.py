"""A collection: the events of one run of a published version, with the bars that it ran on."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from sqlalchemy import Connection, Table, func, select

from onbar.core.manifest import Manifest, ParamValue
from onbar.store.schema import alerts, bar_blocks, collections, events, other_bar_blocks, watches
from onbar.store.store import Store

if TYPE_CHECKING:
    from onbar.market import Bars

EVENT_FIELDS = (
    "event",
    "intent",
    "label",
    "subtitle",
    "bar_index",
    "bar_time",
    "start",
    "known_at",
    "price",
    "payload",
)
UNPUBLISHED = 0
"""The version in the key of a folder or a draft that is watched."""
_BAR = [("time", "<i8"), *((name, "<f8") for name in ("open", "high", "low", "close", "volume"))]
_BARS_IN_BLOCK = 50_000
_SMALL_BLOCK_BYTES = 4096 * 48
_SMALL_BLOCKS_TO_MERGE = 32


@dataclass(frozen=True)
class CollectionKey:
    id: str
    version: int
    params: dict[str, ParamValue]
    """Every value in force, defaults included."""
    symbol: str
    timeframe: str

    @property
    def digest(self) -> str:
        """Part of the format. 15 and 15.0 are one value, as they are to a definition."""
        whole = {name: int(v) for name, v in self.params.items() if isinstance(v, float) and v.is_integer()}
        parts = [self.id, self.version, self.params | whole, self.symbol, self.timeframe]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Collection(CollectionKey):
    """Its events are those of one run over the bars that open from `start` to `last_bar_time`."""

    start: int
    end: int
    """When the last bar closed."""
    first_bar_time: int
    """Before `start`, where the run warmed up on earlier bars."""
    last_bar_time: int
    bars: int
    events: int
    manifest: Manifest = field(repr=False, compare=False)
    serial: int = field(default=0, repr=False, compare=False)
    """Its row, which changes when it is rewritten."""
    warmup: Literal["all", "declared"] = "all"
    """What its run processes before `start`: every bar that it was given, or only the declared warm-up."""
    tick_size: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("manifest", "serial")}


def read_collections(connection: Connection, tenant: str, **wanted: object) -> list[Collection]:
    rows = connection.execute(select(collections).filter_by(tenant=tenant, staged=False, **wanted))
    found = [
        Collection(
            *(row.published_id, row.version, row.params, row.symbol, row.timeframe),
            *(row.start_time, row.end_time, row.first_bar_time, row.last_bar_time, row.bars, row.events),
            Manifest.model_validate(row.manifest),
            row.id,
            row.warmup,
            row.tick_size,
        )
        for row in rows
    ]
    return sorted(found, key=_order)


def _order(each: Collection) -> tuple[Any, ...]:
    params = [(name, isinstance(value, str), value) for name, value in sorted(each.params.items())]
    return (each.id, each.version, each.symbol, each.timeframe, params)


def load_collection(store: Store, key: CollectionKey) -> "tuple[Collection, Bars, dict[str, Bars]] | None":
    """With its bars, and those of its other symbols."""
    with store._database.read() as connection:
        found = read_collections(connection, store.tenant, digest=key.digest)
        if not found:
            return None
        query = select(other_bar_blocks).filter_by(tenant=store.tenant, collection_id=found[0].serial)
        blocks: dict[str, list[Any]] = {}
        for block in connection.execute(query.order_by(other_bar_blocks.c.first_index)):
            blocks.setdefault(block.symbol, []).append(block)
        others = {symbol: _decode_bars(own, own[0].timeframe, symbol) for symbol, own in blocks.items()}
        return found[0], read_collected_bars(connection, store.tenant, found[0]), others


def read_collected_bars(connection: Connection, tenant: str, collection: Collection) -> "Bars":
    query = select(bar_blocks).filter_by(tenant=tenant, collection_id=collection.serial)
    blocks = connection.execute(query.order_by(bar_blocks.c.first_index)).all()
    return _decode_bars(blocks, collection.timeframe, collection.symbol)


def _decode_bars(blocks: Sequence[Any], timeframe: str, symbol: str) -> "Bars":
    import numpy as np

    from onbar.market import Bars

    rows = np.frombuffer(b"".join(block.data for block in blocks), _BAR)
    columns = [rows[name] for name, _ in _BAR]
    offset = blocks[0].first_index if blocks else 0
    extra: dict[str, Any] = {}
    for block in (each for each in blocks if each.extra is not None):
        head, _, data = bytes(block.extra).partition(b"\n")
        names = json.loads(head)
        for name, values in zip(names, np.frombuffer(data, "<f8").reshape(len(names), -1), strict=True):
            if name not in extra:
                extra[name] = np.full(len(rows), np.nan)
            extra[name][block.first_index - offset :][: len(values)] = values
    plain = Bars(*columns, timeframe=timeframe, symbol=symbol, extra=extra)
    if all(block.trading_dates is None and block.close_times is None for block in blocks):
        return plain
    dates = None if plain.trading_date is None else plain.trading_date.copy()
    closes = plain.close_time.copy()
    for block in blocks:
        for column, data in ((dates, block.trading_dates), (closes, block.close_times)):
            if column is not None and data is not None:
                stored = np.frombuffer(data, "<i8")
                column[block.first_index - offset :][: len(stored)] = stored
    return Bars(
        *columns, timeframe=timeframe, symbol=symbol, trading_date=dates, close_time=closes, extra=extra
    )


def delete_collection(store: Store, key: CollectionKey) -> None:
    """With any unfinished one, and its watch's start and waiting alerts. A running collect starts over."""
    with store._database.write(store.tenant, "collection", key.digest) as connection:
        connection.execute(collections.delete().filter_by(tenant=store.tenant, digest=key.digest))
        with_source = watches.c.digest.startswith(key.digest)
        connection.execute(watches.delete().filter_by(tenant=store.tenant).where(with_source))
        is_its = alerts.c.queue.startswith(f"{key.digest}:")
        connection.execute(alerts.delete().filter_by(tenant=store.tenant).where(is_its))


def merge_small_blocks(connection: Connection, table: Table, timeframe: str, owner: dict[str, Any]) -> None:
    """A watch adds a block with each bar, so the last blocks are joined whenever enough of them are small."""
    sizes = select(table.c.first_index, func.length(table.c.data)).filter_by(**owner)
    last = connection.execute(sizes.order_by(table.c.first_index.desc()).limit(_SMALL_BLOCKS_TO_MERGE)).all()
    if sum(size < _SMALL_BLOCK_BYTES for _, size in last) < _SMALL_BLOCKS_TO_MERGE:
        return
    start = last[-1].first_index
    is_merged = table.c.first_index >= start
    query = select(table).filter_by(**owner).where(is_merged).order_by(table.c.first_index)
    bars = _decode_bars(connection.execute(query).all(), timeframe, "")
    connection.execute(table.delete().filter_by(**owner).where(is_merged))
    for first, block in encode_bars(bars):
        connection.execute(table.insert().values(first_index=start + first, **block, **owner))


def encode_bars(bars: "Bars") -> Iterator[tuple[int, dict[str, bytes | None]]]:
    """Each block's columns, with the index of its first bar."""
    import numpy as np

    from onbar.market import Timeframe

    for first in range(0, len(bars), _BARS_IN_BLOCK):
        block = bars[first : first + _BARS_IN_BLOCK]
        rows = np.empty(len(block), _BAR)
        for name, _ in _BAR:
            rows[name] = getattr(block, name)
        dates, closes = block.trading_date, block.close_time
        closes_as_usual = np.array_equal(closes, Timeframe.parse(bars.timeframe).close_times(block.time))
        extra = [np.asarray(values, "<f8").tobytes() for values in block.extra.values()]
        columns = {
            "extra": b"".join([json.dumps(list(block.extra)).encode(), b"\n", *extra]) if extra else None,
            "data": rows.tobytes(),
            "trading_dates": None if dates is None else dates.astype("<i8").tobytes(),
            "close_times": None if closes_as_usual else closes.astype("<i8").tobytes(),
        }
        yield first, columns


def events_between(store: Store, collection: Collection, first: int, last: int) -> list[tuple[Any, ...]]:
    """The EVENT_FIELDS of what the bars from `first` to `last`, both included, emitted."""
    query = (
        select(*(events.c[name] for name in EVENT_FIELDS))
        .filter_by(tenant=store.tenant, collection_id=collection.serial)
        .where(events.c.bar_time.between(first, min(last, collection.last_bar_time)))
        .order_by(events.c.bar_time, events.c.position)
    )
    with store._database.read() as connection:
        return [tuple(row) for row in connection.execute(query)]

"""Reads collected events back, or deletes them."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.core.manifest import Manifest, ParamValue
from onbar.history import tables
from onbar.history.conditions import Where, read_conditions
from onbar.history.event_table import EventTable, StoredEvent
from onbar.market import Bars, Timeframe
from onbar.market.bars import EARLIEST, LATEST
from onbar.market.timeframe import DAY
from onbar.market.trading_dates import date_at
from onbar.runtime import ParamText
from onbar.runtime.window import DateBound, Time, Window, bar_index
from onbar.store import Store
from onbar.store.collections import UNPUBLISHED, Collection, delete_collection
from onbar.store.columns import checked_name
from onbar.store.event_reader import EventReader, Selection, read_events

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 2**62


class Filters(TypedDict, total=False):
    """What is left out, or None, does not narrow the query."""

    version: int | None
    params: Mapping[str, ParamValue] | None
    symbol: str | Iterable[str] | None
    timeframe: str | None
    event: str | Iterable[str] | None
    start: Time | None
    """With `end` (exclusive), on the opening time of the bar that emitted the event.

    A bare date goes by the trading date of daily and longer bars.
    """
    end: Time | None
    where: Where
    """On the payload, and all must hold: "rsi>50", several such, or {"session": "2024-03-11"}."""


@dataclass(frozen=True)
class EventPage:
    events: list[StoredEvent]
    total: int
    """How many match, on all pages."""
    next_offset: int | None
    """None on the last page."""
    collections: list[Collection]
    """Those that were searched."""
    daily_bars: dict[tuple[str, str], Bars] = field(default_factory=dict, repr=False, compare=False)
    """By symbol and timeframe, the bars that have trading dates."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "events": [event.to_dict() for event in self.events],
            "total": self.total,
            "next_offset": self.next_offset,
            "collections": [collection.to_dict() for collection in self.collections],
        }

    def to_frame(self) -> "pd.DataFrame":
        """Indexed by `known_at`, with the columns of an exported file."""
        table = EventTable(self.collections)
        return tables.frame(table.columns, [table.row(event) for event in self.events]).set_index("known_at")


@dataclass(frozen=True)
class Summary:
    """The summary of one collection's events."""

    collection: Collection
    by_event: dict[str, dict[str, int | None]]
    """The `count` that match, and the `first` and `last` one's bar time."""
    daily_bars: Bars | None = field(default=None, repr=False, compare=False)
    """The collection's bars, where they have trading dates."""

    def to_dict(self) -> dict[str, Any]:
        return {**self.collection.to_dict(), "by_event": self.by_event}


def events(
    store: Store, id: str, *, limit: int | None = None, offset: int = 0, **filters: Unpack[Filters]
) -> EventPage:
    """The collected events of a published flow, in the order in which they became known."""
    _check_page(limit, offset)
    with _query(store, id, filters) as (reader, selection):
        found = list(_stored(reader, selection, limit, offset))
        is_all = not offset and (limit is None or len(found) < limit)
        total = len(found) if is_all else reader.count(selection)
        daily = {(each.symbol, each.timeframe): each for each in _daily_bars(reader, selection).values()}
    following = offset + len(found) if offset + len(found) < total else None
    return EventPage(found, total, following, list(selection.collections), daily)


def summarize(store: Store, id: str, **filters: Unpack[Filters]) -> list[Summary]:
    """What has been collected, and how many of its events match."""
    with _query(store, id, filters) as (reader, selection):
        daily = _daily_bars(reader, selection)
        tally = {
            (collection.serial, event): {"count": count, "first": first, "last": last}
            for collection, event, count, first, last in reader.tally(selection)
        }

    def summary(collection: Collection) -> Summary:
        ids = [
            id for id in collection.manifest.events if not selection.event_ids or id in selection.event_ids
        ]
        none: dict[str, Any] = {"count": 0, "first": None, "last": None}
        by_event = {id: none | tally.get((collection.serial, id), {}) for id in ids}
        return Summary(collection, by_event, daily.get(collection.serial))

    return [summary(collection) for collection in selection.collections]


def export_events(
    store: Store,
    id: str,
    path: str | os.PathLike[str],
    *,
    limit: int | None = None,
    offset: int = 0,
    **filters: Unpack[Filters],
) -> int:
    """Writes a .csv, .json or .parquet file of any size, in flat memory, and returns how many it holds."""
    _check_page(limit, offset)
    with _query(store, id, filters) as (reader, selection):
        table = EventTable(selection.collections)
        with closing(_stored(reader, selection, limit, offset)) as found:
            return tables.write(path, "events", table.columns, found, table.row)


def forget(
    store: Store,
    id: str,
    *,
    version: int | None = None,
    params: Mapping[str, ParamValue] | None = None,
    symbol: str | Iterable[str] | None = None,
    timeframe: str | None = None,
) -> list[Collection]:
    """Deletes the flow's collections that match, with their events and bars, and returns them."""
    filters = Filters(version=version, params=params, symbol=symbol, timeframe=timeframe)
    with _query(store, id, filters) as (_, selection):
        matching = list(selection.collections)
    for collection in matching:
        delete_collection(store, collection)
    return matching


def _check_page(limit: int | None, offset: int) -> None:
    if limit is not None and not (type(limit) is int and 1 <= limit <= _MOST_ROWS):
        raise UsageError(f"limit must be a whole number of at least 1, not {limit!r}")
    if not (type(offset) is int and 0 <= offset <= _MOST_ROWS):
        raise UsageError(f"offset must be a whole number of at least 0, not {offset!r}")


def _stored(
    reader: EventReader, selection: Selection, limit: int | None, offset: int
) -> Generator[StoredEvent, None, None]:
    daily = _daily_bars(reader, selection)
    for source, row in reader.rows(selection, limit, offset):
        fields: tuple[Any, ...] = (*row, source.version, source.params, source.symbol, source.timeframe)
        event = StoredEvent(*fields)
        event.trading_date = date_at(daily.get(source.serial), event.bar_time)
        yield event


def _daily_bars(reader: EventReader, selection: Selection) -> dict[int, Bars]:
    """By serial, the bars of the collections that have trading dates."""
    daily = [each for each in selection.collections if Timeframe.parse(each.timeframe).ms >= DAY]
    return {each.serial: reader.bars(each) for each in daily}


def _by_trading_date(reader: EventReader, selection: Selection) -> Selection:
    start, end = selection.start, selection.end
    if not isinstance(start, DateBound) and not isinstance(end, DateBound):
        return selection

    def opening(bars: Bars, bound: int | None, default: int) -> int:
        if bound is None:
            return default
        index = bar_index(bars, bound)
        return LATEST if index == len(bars) else int(bars.time[index]) if index else EARLIEST

    spans = {
        serial: (opening(bars, start, EARLIEST), opening(bars, end, LATEST))
        for serial, bars in _daily_bars(reader, selection).items()
    }
    return replace(selection, own_spans=spans)


@contextmanager
def _query(store: Store, id: str, filters: Filters) -> Iterator[tuple[EventReader, Selection]]:
    for name in filters.keys() - Filters.__annotations__.keys():
        raise UsageError(f'there is no filter "{name}"; the filters are {", ".join(Filters.__annotations__)}')
    # First, since threads that each hold a connection and wait for a second could use up the pool.
    manifest = _manifest(store, id, filters.get("version"))
    with read_events(store) as reader:
        yield reader, _by_trading_date(reader, _selection(manifest, reader.collections(id), filters))


def _manifest(store: Store, id: str, version: int | None) -> Manifest:
    """A watched folder or draft has collections, but no published version."""
    if version == UNPUBLISHED or (
        version is None and store.latest_version(checked_name("a published id", id)) is None
    ):
        with read_events(store) as reader:
            for collection in reader.collections(id):
                if collection.version == UNPUBLISHED:
                    return collection.manifest
    return store.version(id, version).manifest


def _selection(asked: Manifest, collections: list[Collection], filters: Filters) -> Selection:
    collected = [each for each in collections if filters.get("version") in (None, each.version)]
    # Names are checked against every version asked for, so a misspelling is never taken for "no events".
    manifests = [each.manifest for each in collected] + [asked]
    declared = [event for manifest in manifests for event in manifest.events.values()]
    event_ids = _names(filters.get("event"))
    _require_known("event", event_ids, [event.id for event in declared])
    _require_known("param", filters.get("params") or {}, [id for each in manifests for id in each.params])
    declared = [event for event in declared if not event_ids or event.id in event_ids]
    window = Window.of(filters.get("start"), filters.get("end"))
    conditions = read_conditions(filters.get("where"), declared)
    matching = [each for each in collected if _matches(each, filters)]
    return Selection(matching, event_ids, window.start, window.end, conditions)


def _matches(collection: Collection, filters: Filters) -> bool:
    symbols, timeframe = _names(filters.get("symbol")), filters.get("timeframe")
    return (
        (not symbols or collection.symbol in symbols)
        and (timeframe is None or collection.timeframe == str(Timeframe.parse(timeframe)))
        and all(
            _is_value(collection.params.get(id), wanted)
            for id, wanted in (filters.get("params") or {}).items()
        )
    )


def _is_value(stored: ParamValue | None, wanted: ParamValue) -> bool:
    if not isinstance(wanted, ParamText) or isinstance(stored, str):
        return stored == wanted
    if isinstance(stored, bool):
        return wanted.strip().lower() == str(stored).lower()
    try:
        return float(wanted) == stored
    except ValueError:
        return False


def _names(given: str | Iterable[str] | None) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def _require_known(what: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            repair = did_you_mean(str(name), known) or f"it has {', '.join(dict.fromkeys(known)) or 'none'}"
            raise UsageError(f'the flow has no {what} "{name}"; {repair}')

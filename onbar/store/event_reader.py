"""Queries over collected events, with the same answers on both databases."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, Double, Text, and_, case, cast, func, literal, or_, select

from onbar.core.manifest import ParamValue
from onbar.store.collections import EVENT_FIELDS, Collection, read_collected_bars, read_collections
from onbar.store.columns import AnyText, encode_json
from onbar.store.schema import events
from onbar.store.store import Store

if TYPE_CHECKING:
    from onbar.market import Bars

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Condition:
    field: str
    """The declared id of a field of the payload."""
    comparison: str
    values: Sequence[ParamValue | None]
    """Readings of one value, since two events can give a field different types. Any may match."""


@dataclass(frozen=True)
class Selection:
    collections: Sequence[Collection]
    """In the order that breaks ties between events known at the same time."""
    event_ids: Sequence[str] = ()
    start: int | None = None
    end: int | None = None
    conditions: Sequence[Condition] = ()
    own_spans: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    """By serial, a start and end that take the place of the above. A date is another instant in each zone."""


@contextmanager
def read_events(store: Store) -> Iterator["EventReader"]:
    with store._database.read() as connection:
        yield EventReader(connection, store.tenant, store._database.is_sqlite)


class EventReader:
    """Sees the store as it was at one moment, whatever is collected meanwhile."""

    def __init__(self, connection: Connection, tenant: str, is_sqlite: bool) -> None:
        self._connection = connection
        self._tenant = tenant
        self._is_sqlite = is_sqlite
        self._bars: dict[int, Bars] = {}

    def collections(self, id: str) -> list[Collection]:
        return read_collections(self._connection, self._tenant, published_id=id)

    def bars(self, collection: Collection) -> "Bars":
        if collection.serial not in self._bars:
            self._bars[collection.serial] = read_collected_bars(self._connection, self._tenant, collection)
        return self._bars[collection.serial]

    def count(self, selection: Selection) -> int:
        return int(self._connection.scalar(select(func.count()).where(*self._where(selection))) or 0)

    def tally(self, selection: Selection) -> list[tuple[Collection, str, int, int, int]]:
        """For each collection and event id: the count, and the first and last bar times."""
        groups = (events.c.collection_id, events.c.event)
        query = select(*groups, func.count(), func.min(events.c.bar_time), func.max(events.c.bar_time))
        by_serial = {each.serial: each for each in selection.collections}
        rows = self._connection.execute(query.where(*self._where(selection)).group_by(*groups))
        return [(by_serial[serial], event, count, first, last) for serial, event, count, first, last in rows]

    def rows(
        self, selection: Selection, limit: int | None, offset: int
    ) -> Iterator[tuple[Collection, Sequence[Any]]]:
        """Each event's collection and EVENT_FIELDS, in the order in which they became known."""
        by_serial = {each.serial: each for each in selection.collections}
        # Within one collection this is the table's own order, which needs no sorting.
        order: list[ColumnElement[Any]] = [events.c.bar_time, events.c.position]
        if len(by_serial) > 1:
            ranks = {serial: rank for rank, serial in enumerate(by_serial)}
            order = [events.c.known_at, case(ranks, value=events.c.collection_id), events.c.position]
        query = select(events.c.collection_id, *(events.c[name] for name in EVENT_FIELDS))
        query = query.where(*self._where(selection)).order_by(*order).limit(limit).offset(offset)
        with self._connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
            for row in rows:
                yield by_serial[row[0]], row[1:]

    def _where(self, selection: Selection) -> Iterator[ColumnElement[bool]]:
        yield events.c.tenant == self._tenant
        yield events.c.collection_id.in_([each.serial for each in selection.collections])
        if selection.event_ids:
            yield events.c.event.in_(selection.event_ids)
        # Collections of one market share a span, which keeps the query within SQLite's limit of depth.
        serials: dict[tuple[int | None, int | None], list[int]] = {}
        for each in selection.collections:
            span = selection.own_spans.get(each.serial, (selection.start, selection.end))
            serials.setdefault(span, []).append(each.serial)
        if len(serials) == 1:
            yield from _between(*next(iter(serials)))
        elif serials:
            yield or_(*(and_(events.c.collection_id.in_(ids), *_between(*at)) for at, ids in serials.items()))
        compared = _on_sqlite if self._is_sqlite else _on_postgres
        for condition in selection.conditions:
            compare = COMPARISONS[condition.comparison]
            yield or_(*(compare(*compared(condition.field, value)) for value in condition.values))


def _between(start: int | None, end: int | None) -> Iterator[ColumnElement[bool]]:
    if start is not None:
        yield events.c.bar_time >= int(start)
    if end is not None:
        yield events.c.bar_time < int(end)


# Each gives the two sides of a comparison. The left is NULL, which matches nothing, where the event has
# no such field or holds another type in it.


def _on_sqlite(field: str, value: ParamValue | None) -> tuple[Any, Any]:
    path = literal(f"$.{field}", Text)
    type = func.json_type(events.c.payload, path)
    if value is None:
        return type, "null"
    types = {bool: ["true", "false"], str: ["text"]}.get(value.__class__, ["integer", "real"])
    # The value goes through the parser that reads the payload, which may round differently from Python's.
    wanted = func.json_extract(literal(encode_json(value), Text), literal("$", Text))
    return case((type.in_(types), func.json_extract(events.c.payload, path))), wanted


def _on_postgres(field: str, value: ParamValue | None) -> tuple[Any, Any]:
    from sqlalchemy.dialects.postgresql import JSON

    held = cast(events.c.payload, JSON)[field]
    type = func.json_typeof(held)
    if value is None:
        return type, "null"
    if isinstance(value, bool):
        return case((type == "boolean", held.astext)), encode_json(value)
    if isinstance(value, str):
        return case((type == "string", held.astext)).collate("C"), literal(value, AnyText)
    return case((type == "number", cast(held.astext, Double))), float(value)

"""Pages, filters and counts all of the preview's events."""

import json
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from onbar.chart.describe import describe_time, format_number, shown_zone
from onbar.core.manifest import EventDeclaration
from onbar.tools.authoring.previewed import previewed
from onbar.tools.authoring.wording import describe_market, event_line
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, clip, counted, done, names, no_such
from onbar.tools.times import TimeSpan
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.runtime import Event
    from onbar.store.event_reader import Condition

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_PERIODS: dict[str, Callable[[datetime], str]] = {
    "year": lambda moment: f"{moment.year}",
    "month": lambda moment: f"{moment.year}-{moment.month:02}",
    "weekday": lambda moment: _WEEKDAYS[moment.weekday()],
    "hour": lambda moment: f"{moment.hour:02}:00",
}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MOST_DISTINCT_NUMBERS = 20
_BINS = 10
_GROUPS_KEPT = 250


class QueryEvents(TimeSpan):
    event_id: str | None = None
    where: Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=20)] | None = None
    """Conditions on the payload, which must all hold, such as "rsi>50" or "side=long"."""
    group_by: str | None = None
    """Count by year, month, weekday, hour, event, or a payload field (payload.hour if its name is taken)."""
    order: Literal["oldest", "newest"] = "oldest"
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Annotated[int, Field(ge=1, le=200)] = 20


@tool(QueryEvents, read_only=True)
def query_events(box: Workspace, args: QueryEvents) -> ToolResult:
    """Page through all the events on the user's chart, filtered by id, time and payload; or count them with
    groupBy. Counts show what a few events cannot: a setup that fires outside its session, stops after a clock
    change, or has payloads out of range. Hours and weekdays are local, and the result names the zone.

    Example: {"groupBy": "hour"}
    Example: {"from": "2024-03-11", "to": "2024-03-15", "order": "newest", "limit": 10}
    """
    from onbar.history.conditions import read_conditions

    preview, result = previewed(box)
    declared = dict(result.manifest.events) if result.manifest else {}
    if args.event_id is not None:
        if args.event_id not in declared:
            raise Refusal(no_such("event", args.event_id, declared))
        declared = {args.event_id: declared[args.event_id]}
    conditions = read_conditions(args.where, list(declared.values()))
    rows = args.rows(result.market)
    events = [
        event
        for event in result.events
        if event.event in declared
        and rows.start <= event.bar_index < rows.stop
        and all(_holds(condition, event.payload) for condition in conditions)
    ]
    zone = shown_zone() or UTC
    groups = None if args.group_by is None else _groups(events, args.group_by, declared, zone)
    ordered = events[::-1] if args.order == "newest" else events
    page = [event.to_dict() for event in ordered[args.offset : args.offset + args.limit]]
    next_offset = args.offset + len(page) if args.offset + len(page) < len(events) else None
    lines = [
        f"{len(events)} of the {counted(result.events_total, 'event')} of revision {preview.revision} match, "
        f"on {describe_market(preview.market, result.market)}.",
        "" if preview.status == "ok" else "The preview FAILED, so some may be missing; see inspect_preview.",
    ]
    if groups is None:
        lines += (event_line(event, result) for event in page)
        lines.append(f'… cut: go on with "offset": {next_offset}.' if next_offset else "")
    elif groups:
        clock = f" in {zone}" if args.group_by in _PERIODS and result.market.trading_date is None else ""
        counts = "; ".join(f"{clip(key, 60)}: {count}" for key, count in groups[:_GROUPS_KEPT])
        lines.append(f"By {args.group_by}{clock}: {counts}.")
        lines.append(f"… cut: {len(groups) - _GROUPS_KEPT} more groups." * (len(groups) > _GROUPS_KEPT))
    return done(
        lines,
        revision=preview.revision,
        status=preview.status,
        market=preview.market,
        synthetic=result.market.synthetic,
        zone=str(zone),
        events=page,
        events_total=len(events),
        next_offset=next_offset,
        groups=groups and [{"key": key, "count": count} for key, count in groups[:_GROUPS_KEPT]],
    )


def _holds(condition: "Condition", payload: Mapping[str, Any]) -> bool:
    if condition.field not in payload:
        return False
    value = payload[condition.field]
    if condition.values == [None]:
        return (value is None) == (condition.comparison == "=")
    compare = _COMPARISONS[condition.comparison]
    return any(compare(value, wanted) for wanted in condition.values if _kind(wanted) is _kind(value))


def _kind(value: object) -> type:
    return float if type(value) is int else type(value)


def _groups(
    events: Sequence["Event"], by: str, declared: Mapping[str, EventDeclaration], zone: tzinfo
) -> list[tuple[str, int]]:
    if by == "event":
        counts = Counter(event.event for event in events)
        return [(id, counts[id]) for id in declared]
    if by in _PERIODS:
        if by == "hour" and any(event.trading_date for event in events):
            raise Refusal("These bars are a day or longer, and have no hour. Group by weekday or month.")
        counts = Counter(_PERIODS[by](_moment(event, zone)) for event in events)
        return [(key, counts[key]) for key in (_WEEKDAYS if by == "weekday" else sorted(counts))]
    name = by.removeprefix("payload.")
    types = {event.payload[name].type for event in declared.values() if name in event.payload}
    if not types:
        fields = dict.fromkeys(field for event in declared.values() for field in event.payload)
        raise Refusal(
            f"{no_such('payload field', name, fields)} groupBy also takes {names(_PERIODS)}, event."
        )
    values = [event.payload[name] for event in events if name in event.payload]
    if types == {"time"}:
        return _commonest(value if value is None else describe_time(value) for value in values)
    if types <= {"number", "integer"}:
        return _by_number(values)
    return _commonest(values)


def _moment(event: "Event", zone: tzinfo) -> datetime:
    if event.trading_date:
        return datetime.fromisoformat(event.trading_date)
    return datetime.fromtimestamp(event.bar_time / 1000, zone)


def _commonest(values: Iterable[object]) -> list[tuple[str, int]]:
    return Counter(value if isinstance(value, str) else json.dumps(value) for value in values).most_common()


def _by_number(values: Sequence[float | None]) -> list[tuple[str, int]]:
    """Each value, or ranges of equal width where there are many."""
    numbers = [value for value in values if value is not None]
    nulls = [("null", len(values) - len(numbers))] * (len(values) > len(numbers))
    distinct = Counter(numbers)
    if len(distinct) <= _MOST_DISTINCT_NUMBERS:
        return [(json.dumps(value), count) for value, count in sorted(distinct.items())] + nulls
    # As a weighted mean, an edge cannot overflow.
    shares = np.linspace(0, 1, _BINS + 1)
    edges = np.sort(float(min(numbers)) * (1 - shares) + float(max(numbers)) * shares)
    counts, _ = np.histogram(np.array(numbers, dtype=float), edges)
    labels = [f"{format_number(low)} to {format_number(high)}" for low, high in pairwise(edges)]
    return list(zip(labels, counts.tolist(), strict=True)) + nulls

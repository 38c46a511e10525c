"""How a run differs from what a test expects."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.core.output_kinds import OUTPUT_KINDS
from onbar.market import Bars
from onbar.market.trading_dates import date_at
from onbar.runtime import Event, Result
from onbar.runtime.explaining.spans import bar_containing
from onbar.runtime.window import DateBound
from onbar.testing.case import Case, Expected

# Loose enough for a figure worked out to seven digits, and tight enough to tell one tick from the next.
_TOLERANCE = 5e-7
# Matching runs in the host, and a stranger's test could pair each entry with each of a bar's many events.
_MOST_FIELDS_COMPARED = 2_000_000
ITEM_TIMES = frozenset({"time", "start", "created_at", "ended_at"})


@dataclass(frozen=True)
class Difference:
    kind: Literal["missing", "unexpected", "payload", "output"]
    id: str
    """The event's, or the output's."""
    bar_time: int | None
    message: str
    expectation: int | None = None
    """Its index in `expect`."""


def written_time(case: Case, bars: Bars, time: int) -> str:
    """As a test spells it: a daily bar's date, or ISO text in the test's zone."""
    moment = datetime.fromtimestamp(time / 1000, case.zone)
    precision = "milliseconds" if time % 1000 else "seconds" if moment.second else "minutes"
    return date_at(bars, time) or moment.isoformat(timespec=precision).replace("+00:00", "Z")


def differences(case: Case, result: Result) -> list[Difference]:
    """In time order, then the outputs'. Raises UsageError where the test names what does not exist."""
    emitted: dict[tuple[str, int], list[Event]] = defaultdict(list)
    for event in result.events:
        emitted[event.event, event.bar_time].append(event)
    unmatched, compared = [], 0
    # An entry that gives fewer fields matches more events, so it chooses last.
    for index, expected in sorted(enumerate(case.expect or []), key=lambda each: -len(each[1].payload)):
        time, wanted = _resolved(case, result, expected, f"expect[{index}]")
        candidates = emitted[expected.event, time]
        for at, event in enumerate(candidates):
            compared += len(wanted)
            if compared > _MOST_FIELDS_COMPARED:
                raise UsageError(
                    f"expect[{index}]: too many entries differ from too many events of one bar to compare "
                    "them; list a bar's events in the order of their emits, or emit fewer"
                )
            if _agrees(wanted, event.payload):
                del candidates[at]
                break
        else:
            unmatched.append((index, expected.event, time, wanted))
    found = []
    for index, id, time, wanted in unmatched:
        subject = f"{id} at {written_time(case, result.market, time)}"
        if candidates := emitted[id, time]:
            wrong = "; ".join(_wrong_fields(wanted, candidates.pop(0).payload))
            found.append(Difference("payload", id, time, f"{subject}: {wrong}", index))
        else:
            message = f"{subject} was expected, and not emitted{_warmup_note(result, time)}"
            found.append(Difference("missing", id, time, message, index))
    for (id, time), events in emitted.items():
        for _ in events:
            message = f"{id} at {written_time(case, result.market, time)} was emitted, and not expected"
            found.append(Difference("unexpected", id, time, message))
    return [*sorted(found, key=lambda each: each.bar_time or 0), *_output_differences(case, result)]


def _resolved(case: Case, result: Result, expected: Expected, place: str) -> tuple[int, dict[str, Any]]:
    """The bar's opening, and the payload with its times as numbers."""
    declared = result.manifest.events if result.manifest else {}
    _require(expected.event, declared, f"{place}: the definition declares no event")
    fields = declared[expected.event].payload
    for name in expected.payload:
        _require(name, fields, f'{place}: the event "{expected.event}" has no payload field')
    times = {name for name, field in fields.items() if field.type == "time"}
    bars, time = result.market, case.instant(expected.time, f"{place}.time")
    index = bar_containing(bars, time)
    if index is None:
        span = " to ".join(written_time(case, bars, int(bars.time[at])) for at in (0, -1))
        raise UsageError(
            f"{place}.time: no bar contains {json.dumps(expected.time)}; the bars run from {span}. "
            f"A time with no offset is in {case.tz}"
        )
    return int(bars.time[index]), _with_instants(case, bars, expected.payload, times, place)


def _with_instants(
    case: Case, bars: Bars, fields: Mapping[str, Any], times: Iterable[str], place: str
) -> dict[str, Any]:
    resolved = dict(fields)
    for name in times:
        if isinstance(fields.get(name), str):
            time = case.instant(fields[name], f"{place}, {name}")
            is_date = isinstance(time, DateBound) and bars.trading_date is not None
            index = bar_containing(bars, time) if is_date else None
            resolved[name] = int(time if index is None else bars.time[index])
    return resolved


def _require(name: str, known: Iterable[str], fault: str) -> None:
    if name not in known:
        repair = did_you_mean(name, known) or f"it has {', '.join(known) or 'none'}"
        raise UsageError(f'{fault} "{name[:80]}"; {repair}')


def _warmup_note(result: Result, time: int) -> str:
    if result.market.time.searchsorted(time) >= result.warmup_bars:
        return ""
    return f": that bar is among the {result.warmup_bars:,} of the warm-up, whose events are left out"


def _agrees(wanted: Any, actual: Any) -> bool:
    if isinstance(wanted, bool) or isinstance(actual, bool):
        return wanted is actual
    if isinstance(wanted, int | float) and isinstance(actual, int | float) and abs(wanted) < 1e308:
        # Whole numbers are counts or times, of which a millionth can be a quarter of an hour.
        are_whole = float(wanted).is_integer() and float(actual).is_integer()
        return wanted == actual or (
            not are_whole and math.isclose(wanted, actual, rel_tol=_TOLERANCE, abs_tol=1e-12)
        )
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return all(name in actual and _agrees(value, actual[name]) for name, value in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list):
        return len(wanted) == len(actual) and all(map(_agrees, wanted, actual))
    return bool(wanted == actual)


def _wrong_fields(wanted: Mapping[str, Any], actual: Mapping[str, Any]) -> list[str]:
    return [
        f"{name[:80]} is {_shown(actual[name]) if name in actual else 'absent'}, not {_shown(value)}"
        for name, value in wanted.items()
        if name not in actual or not _agrees(value, actual[name])
    ]


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:200]


def output_rows(result: Result, id: str, listed: list[Any]) -> list[Any]:
    """The items as the run left them, or each bar's value or color.

    A bar is an object of all its parts if it has several numbers, or if the test has `listed` objects.
    """
    _require(id, result.outputs, "outputs: the definition declares no output")
    output = result.outputs[id]
    if "items" in output:
        return list(output["items"])
    parts = {
        "value" if name == "values" else name: [None if math.isnan(x) else x for x in output[name].tolist()]
        for name in OUTPUT_KINDS[output["kind"]].columns
    }
    parts["color"] = list(output.get("colors", [None] * result.bars))
    if len(parts) > 2 or any(isinstance(row, dict) for row in listed):
        return [dict(zip(parts, bar, strict=True)) for bar in zip(*parts.values(), strict=True)]
    return next(iter(parts.values()))


def _output_differences(case: Case, result: Result) -> Iterator[Difference]:
    bars = result.market
    for id, rows in case.outputs.items():
        actual, kind = output_rows(result, id, rows), OUTPUT_KINDS[result.outputs[id]["kind"]]
        is_series, objects = kind.is_per_bar, sum(isinstance(row, dict) for row in rows)
        if objects < len(rows) and (objects or not is_series or len(kind.columns) > 1):
            form = 'items, such as {"price": 101.5}'
            if is_series:
                fields = ", ".join([*kind.columns, "color"]).replace("values", "value")
                plain = {0: "a color or null, or else ", 1: "a number or null, or else "}
                form = f"for each bar {plain.get(len(kind.columns), '')}an object with any of {fields}"
            raise UsageError(f"outputs.{id} must list {form}")
        if len(rows) != len(actual):
            noun = "values" if is_series else "items"
            yield Difference("output", id, None, f"{id} has {len(actual):,} {noun}, not {len(rows):,}")
            continue
        for index, (wanted, got) in enumerate(zip(rows, actual, strict=True)):
            if isinstance(wanted, dict) and not is_series:
                resolved = _with_instants(case, bars, wanted, ITEM_TIMES, f"outputs.{id}[{index}]")
                if wrong := _wrong_fields(resolved, got):
                    yield Difference("output", id, None, f"item {index + 1} of {id}: {'; '.join(wrong)}")
            elif not _agrees(wanted, got):
                time = int(bars.time[index])
                message = f"{id} at {written_time(case, bars, time)} is {_shown(got)}, not {_shown(wanted)}"
                yield Difference("output", id, time, message)

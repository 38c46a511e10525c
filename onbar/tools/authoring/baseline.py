"""Remembers a dry run's events, so that the next revision's can be compared with them."""

import base64
import hashlib
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from onbar.market import Bars
from onbar.store import Flow

if TYPE_CHECKING:
    from onbar.runtime import Event

_NOTE = "dry-runs"
_INPUTS_KEPT = 8


class Trace(NamedTuple):
    bar_time: int
    event: str
    details: int
    """A checksum of the rest."""


@dataclass(frozen=True)
class Changes:
    since_revision: int
    added: list["Event"]
    removed: list[Trace]
    altered: list["Event"]
    """On the same bar as before, with another label, price or payload."""


def input_key(bars: Bars, params: Mapping[str, Any], last_bars: int | None) -> str:
    """By content, since a market's name may stand for other bars in another process."""
    digest = hashlib.sha256(
        json.dumps([bars.symbol, bars.timeframe, params, last_bars], sort_keys=True).encode()
    )
    for column in (bars.time, bars.open, bars.high, bars.low, bars.close, bars.volume):
        digest.update(column.tobytes())
    return digest.hexdigest()[:32]


def compare(flow: Flow, key: str, revision: int, events: Sequence["Event"], remember: bool) -> Changes | None:
    """With the latest earlier revision remembered on this input, so asking twice gives one answer."""
    traces = [_trace(event) for event in events]
    runs = flow.note(_NOTE) or []
    earlier = max(
        (run for run in runs if run["input"] == key and run["revision"] < revision),
        key=_revision,
        default=None,
    )
    if remember:
        latest = {"input": key, "revision": revision, "events": _pack(traces)}
        flow.update_note(_NOTE, lambda stored: _with(stored or [], latest))
    return (
        None if earlier is None else _changes(earlier["revision"], _unpack(earlier["events"]), traces, events)
    )


def compare_runs(
    before: Sequence["Event"], now: Sequence["Event"]
) -> tuple[list["Event"], list["Event"], list["Event"]]:
    """The events added, removed and altered."""
    traces = [_trace(event) for event in before]
    changes = _changes(0, traces, [_trace(event) for event in now], now)
    by_trace = dict(zip(traces, before, strict=True))
    return changes.added, [by_trace[trace] for trace in sorted(changes.removed)], changes.altered


def _revision(run: dict[str, Any]) -> int:
    return int(run["revision"])


def _with(runs: list[dict[str, Any]], latest: dict[str, Any]) -> list[dict[str, Any]]:
    """Two revisions for each of the inputs last used."""
    same = {run["revision"]: run for run in [*runs, latest] if run["input"] == latest["input"]}
    others = [run for run in runs if run["input"] != latest["input"]]
    kept = list(dict.fromkeys(run["input"] for run in others))[1 - _INPUTS_KEPT :]
    return [*(run for run in others if run["input"] in kept), *sorted(same.values(), key=_revision)[-2:]]


def _trace(event: "Event") -> Trace:
    details = [
        event.intent,
        event.label,
        event.subtitle,
        event.start,
        event.price,
        sorted(event.payload.items()),
    ]
    return Trace(event.bar_time, event.event, zlib.crc32(ascii(details).encode()))


def _pack(traces: list[Trace]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(traces).encode())).decode()


def _unpack(packed: str) -> list[Trace]:
    return [Trace(*fields) for fields in json.loads(zlib.decompress(base64.b64decode(packed)))]


def _changes(revision: int, before: list[Trace], now: list[Trace], events: Sequence["Event"]) -> Changes:
    unmatched = Counter(before)
    different = []
    for trace, event in zip(now, events, strict=True):
        if unmatched[trace]:
            unmatched[trace] -= 1
        else:
            different.append(event)
    gone: dict[tuple[int, str], list[Trace]] = defaultdict(list)
    for trace in unmatched.elements():
        gone[trace.bar_time, trace.event].append(trace)
    added, altered = [], []
    for event in different:
        if same_bar := gone.get((event.bar_time, event.event)):
            same_bar.pop()
            altered.append(event)
        else:
            added.append(event)
    return Changes(revision, added, [trace for traces in gone.values() for trace in traces], altered)

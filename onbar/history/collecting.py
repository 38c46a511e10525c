"""Runs a published version over history, and stores its events.

An engine's state cannot be saved, so every collect replays the span from its first bar. That is what makes
the stored events those of one uninterrupted run.
"""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from onbar.core.diagnostics import Diagnostic, Notice
from onbar.core.errors import UsageError
from onbar.core.manifest import Manifest, ParamValue
from onbar.history.span import Span, joined_span, joined_symbol, requested_span
from onbar.market import Bars
from onbar.market.columns import checked_tick_size
from onbar.market.extra import with_columns
from onbar.market.timeframe import format_time
from onbar.runtime import Failure, Result, Runtime, default_runtime
from onbar.runtime.others import Others, checked_others, load_symbols
from onbar.runtime.window import Time, WarmupMode, Window
from onbar.sandbox import Cancellation
from onbar.store import Store
from onbar.store.collections import EVENT_FIELDS, Collection, CollectionKey, events_between, load_collection
from onbar.store.staging import OvertakenError, Staging

Row = tuple[Any, ...]
_row_of = attrgetter(*EVENT_FIELDS)
_BAR_INDEX, _BAR_TIME = EVENT_FIELDS.index("bar_index"), EVENT_FIELDS.index("bar_time")
_EVENTS_AT_ONCE = 5000
_BARS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Collected:
    status: str
    """As a run's. Unless it is "ok", nothing was stored."""
    collection: Collection | None
    """As it now stands in the store."""
    added: int = 0
    removed: int = 0
    """Stored events that the run over the new span does not give. One that changed counts in both."""
    issues: list[Diagnostic] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "added": self.added,
            "removed": self.removed,
            "collection": self.collection.to_dict() if self.collection else None,
            "issues": [issue.to_dict() for issue in self.issues],
            "failures": [failure.to_dict() for failure in self.failures],
            "warnings": [warning.to_dict() for warning in self.warnings],
        }


def collect(
    store: Store,
    id: str,
    bars: Bars,
    params: Mapping[str, ParamValue] | None = None,
    *,
    version: int | None = None,
    start: Time | None = None,
    end: Time | None = None,
    warmup: WarmupMode | None = None,
    replace: bool = False,
    others: Others | None = None,
    tick_size: float | None = None,
    runtime: Runtime | None = None,
    progress: Callable[[int, int], object] | None = None,
    cancel: Cancellation | None = None,
) -> Collected:
    """Widens the collection for this version, params, symbol and timeframe to cover `bars`, or does nothing.

    `version` defaults to the latest; `start` and `end` are as for a run. Raises BarsChangedError where the
    bars differ from collected ones. `replace` discards that collection, once the run on these has succeeded.
    `warmup` is as for a run, and "all" by default. A collection keeps its own until it is replaced.
    It keeps its tick size too, and the other symbols and extra columns that the flow uses, which are joined
    and compared as the bars are.
    """
    if not isinstance(bars, Bars):
        raise UsageError(f"collect takes Bars, from read_bars or Bars.from_frame, not {type(bars).__name__}")
    published = store.version(id, version)
    if published.manifest.kind != "flow":
        raise UsageError(f'"{id}" is an indicator, which has no events to collect')
    window = Window.of(start, end, "all" if warmup is None else warmup)
    tick_size = checked_tick_size(tick_size) or bars.tick_size
    runtime = runtime or default_runtime()
    definition = store.resolve(id, published.version)
    assert definition is not None
    derived = runtime.derive(definition, params, resolver=store, cancel=cancel)
    if not derived.ok or derived.manifest is None:
        return Collected("invalid", None, issues=list(derived.issues))
    bars = with_columns(bars, derived.columns)
    given = load_symbols(checked_others(others), derived.symbols)
    given = {symbol: with_columns(each, derived.columns) for symbol, each in given.items()}
    asked = dataclasses.replace(requested_span(bars, window), others=given)
    key = CollectionKey(id, published.version, dict(derived.params), bars.symbol, bars.timeframe)
    scan = partial(
        runtime.scan, definition, params=key.params, resolver=store, progress=progress, cancel=cancel
    )
    rewrite = replace
    while True:
        base, span = _widened(store, key, asked, bars, replace)
        mode = _warmup_for(None if replace else base, warmup)
        tick = _tick_size_for(None if replace else base, tick_size)
        # A run with no start does not warn that its warm-up uses the first bars.
        since = None if start is None and span.start == span.bars.time[0] else span.start
        try:
            with closing(
                scan(span.bars, start=since, warmup=mode, others=span.others, tick_size=tick)
            ) as parts:  # type: ignore[type-var]
                return _Attempt(store, key, derived.manifest, span, mode, tick, base, rewrite).run(parts)
        except _ReplayDiffersError:
            rewrite = True
        except OvertakenError:
            continue


def _widened(
    store: Store, key: CollectionKey, asked: Span, given: Bars, replace: bool
) -> tuple[Collection | None, Span]:
    """The collection as it stands, and the span that it is to cover."""
    found = load_collection(store, key)
    if found is None:
        return None, asked
    base, collected, collected_others = found
    if replace:
        return base, asked
    others = {
        symbol: joined_symbol(symbol, bars, collected_others[symbol]) if symbol in collected_others else bars
        for symbol, bars in asked.others.items()
    }
    span = joined_span(asked, given, base, collected)
    return base, dataclasses.replace(span, others=others, collected_others=collected_others)


def _tick_size_for(base: Collection | None, asked: float | None) -> float | None:
    kept = base.tick_size if base else None
    if kept and asked and asked != kept:
        raise UsageError(
            f"this collection was made with --tick-size {kept}, and its events could change under "
            f"--tick-size {asked}; leave the option out, or pass --replace to start over"
        )
    return asked or kept


def _warmup_for(base: Collection | None, asked: WarmupMode | None) -> WarmupMode:
    if base and asked and asked != base.warmup:
        raise UsageError(
            f"this collection was made with --warmup {base.warmup}, and its events could change under "
            f"--warmup {asked}; leave the option out, or pass --replace to start over"
        )
    return base.warmup if base else asked or "all"


class _ReplayDiffersError(Exception):
    """The same bars gave other events than before, as they can when a time zone's rules are corrected."""


class _RunStoppedError(Exception):
    def __init__(self, part: Result) -> None:
        self.part = part


@dataclass
class _Attempt:
    store: Store
    key: CollectionKey
    manifest: Manifest
    span: Span
    warmup: WarmupMode
    tick_size: float | None
    base: Collection | None
    rewrite: bool
    added: int = 0
    kept: int = 0
    warnings: dict[Notice, None] = field(default_factory=dict)

    def run(self, parts: Iterable[Result]) -> Collected:
        self.warnings = dict.fromkeys((*self.span.bars.warnings, *self.span.warnings))
        try:
            return self._store(self._successful(parts))
        except _RunStoppedError as stopped:
            part = stopped.part
            status = "invalid" if part.status == "invalid" else "failed"
            return Collected(
                status, self.base, 0, 0, list(part.issues), list(part.failures), list(part.warnings)
            )

    def _successful(self, parts: Iterable[Result]) -> Iterator[Result]:
        for part in parts:
            if part.status != "ok" or part.failures:
                raise _RunStoppedError(part)
            self.warnings |= dict.fromkeys(part.warnings)
            if part.bars:
                yield part

    def _store(self, parts: Iterator[Result]) -> Collected:
        first = next(parts)
        bars = self.span.bars
        if self.warmup == "declared":
            # Only the run knows how much of what comes before the start it needs to warm up.
            bars = bars[int(np.searchsorted(bars.time, first.market.time[0])) :]
        planned, base = self._planned(bars), self.base
        extended = base if base and not self.rewrite and _continues(base, planned, bars) else None
        if extended and not _others_continue(self.span, has_new_bars=planned.bars > extended.bars):
            extended = None
        if extended and extended.last_bar_time == planned.last_bar_time:
            return Collected("ok", extended, warnings=list(self.span.bars.warnings))
        with Staging(self.store, planned, base, extends=extended is not None) as staging:
            for since, until, rows in _batches(itertools.chain([first], parts)):
                stored = events_between(self.store, base, since, until) if base else []
                staging.add_events(
                    self._after(extended, stored, rows) if extended else self._all(stored, rows)
                )
            counts = {symbol: len(each) for symbol, each in self.span.collected_others.items()}
            staging.add_others(self.span.others, counts)
            collection = staging.commit(bars)
        removed = base.events - self.kept if base else 0
        warnings = [*self.warnings, *(_losses(base, collection, removed) if base else ())]
        return Collected("ok", collection, self.added, removed, warnings=warnings)

    def _planned(self, bars: Bars) -> Collection:
        return Collection(
            **vars(self.key),
            start=self.span.start,
            end=int(bars.close_time[-1]),
            first_bar_time=int(bars.time[0]),
            last_bar_time=int(bars.time[-1]),
            bars=len(bars),
            events=0,
            manifest=self.manifest,
            warmup=self.warmup,
            tick_size=self.tick_size,
        )

    def _after(self, extended: Collection, stored: list[Row], rows: list[Row]) -> list[Row]:
        new = [row for row in rows if row[_BAR_TIME] > extended.last_bar_time]
        if rows[: len(rows) - len(new)] != stored:
            raise _ReplayDiffersError
        self.kept += len(stored)
        self.added += len(new)
        return new

    def _all(self, stored: list[Row], rows: list[Row]) -> list[Row]:
        kept = (_identities(stored) & _identities(rows)).total() if stored else 0
        self.kept += kept
        self.added += len(rows) - kept
        return rows


def _continues(base: Collection, planned: Collection, bars: Bars) -> bool:
    """Whether the planned run begins as the stored one did, and has the same bars up to that one's end."""
    begins_alike = (base.first_bar_time, base.start) == (planned.first_bar_time, planned.start)
    is_alike = begins_alike and base.tick_size == planned.tick_size
    return is_alike and int(bars.time[base.bars - 1]) == base.last_bar_time


def _others_continue(span: Span, *, has_new_bars: bool) -> bool:
    """Whether each other symbol begins with its stored bars. Writers detect each other by the span's own."""
    for symbol, bars in span.others.items():
        stored = span.collected_others.get(symbol, bars[:0]).time
        if not np.array_equal(bars.time[: len(stored)] if has_new_bars else bars.time, stored):
            return False
    return True


def _batches(parts: Iterable[Result]) -> Iterator[tuple[int, int, list[Row]]]:
    """The opening times of a stretch's first and last bars, and its events."""
    since, until, bars = None, 0, 0
    rows: list[Row] = []
    for part in parts:
        since = int(part.market.time[0]) if since is None else since
        until = int(part.market.time[-1])
        bars += part.bars
        rows += map(_row_of, part.events)
        if len(rows) >= _EVENTS_AT_ONCE or bars >= _BARS_AT_ONCE:
            yield since, until, rows
            since, bars, rows = None, 0, []
    if since is not None:
        yield since, until, rows


def _identities(rows: list[Row]) -> Counter[Row]:
    """Without the bar's index, which an earlier start shifts for every event."""
    return Counter((*row[:_BAR_INDEX], *row[_BAR_INDEX + 1 : -1], *row[-1].items()) for row in rows)


def _losses(old: Collection, new: Collection, removed: int) -> Iterator[Notice]:
    if new.start > old.start or new.end < old.end:
        was, now = (f"{format_time(each.start)} to {format_time(each.end)}" for each in (old, new))
        yield Notice("span_shortened", f"the collection covered {was}, and now covers {now}")
    elif removed:
        message = f"{removed:,} of the stored events changed or went, to equal one run over the whole span"
        yield Notice("events_changed", message)

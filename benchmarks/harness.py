"""What peers.py, scaling.py, dependencies.py and profiling.py share: workloads, bars, timing and tables."""

import argparse
import gc
import math
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import onbar
from onbar.market.presets import random_bars

HERE = Path(__file__).parent
WORKLOADS = {"ema-cross": "rsi", "opening-range-break": "heightPct", "gap-zones": "bottom"}
"""Each with the payload field that is compared, along with the event's bar."""
SESSION_MINUTES = 390
MOST_SESSION_BARS = 5_000_000
FEWEST_ROUNDS = 3


@dataclass(frozen=True)
class Timing:
    seconds: float
    """On the clock."""
    host_cpu: float = 0
    engine_cpu: float = 0
    events: Sequence[Sequence[float]] = field(default=(), repr=False)
    """The bar's time and the compared value of each."""

    @property
    def cpu(self) -> float:
        return self.host_cpu + self.engine_cpu


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.replace("_", "").isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not a whole number from {least:,} to {most:,}")
        return int(text)

    return parse


def size_options(
    description: str, bars: int = 100_000, repeats: int = 5, most_bars: int = MOST_SESSION_BARS
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--bars", type=whole_number(2000, most_bars), default=bars, help=f"default {bars:,}")
    parser.add_argument(
        "--repeats", type=whole_number(1, 1000), default=repeats, help=f"timed rounds; default {repeats}"
    )
    return parser


def session_bars(count: int) -> onbar.Bars:
    """Seeded 1m bars of weekdays, 09:30-16:00 in New York.

    Around the clock, opening-range-break would return at once on three bars in four.
    """
    days = pd.bdate_range("2024-01-02", periods=-(-count // SESSION_MINUTES))
    opens = (days + pd.Timedelta("9h30min")).tz_localize("America/New_York").as_unit("ms").asi8
    times = (opens[:, None] + np.arange(SESSION_MINUTES) * 60_000).ravel()[:count]
    walk = random_bars(count)
    return onbar.Bars(times, walk.open, walk.high, walk.low, walk.close, walk.volume, timeframe="1m")


def workload(name: str) -> onbar.Definition:
    return onbar.load(HERE / "workloads" / f"{name}.js")


def require_clean(result: onbar.Result, *, may_evict: bool = False) -> None:
    """A run that failed, or that evicted items, has not done the work that is being timed."""
    faults = [fault.message for fault in (*result.issues, *result.failures)]
    if not may_evict:
        faults += [notice.message for notice in result.warnings if notice.code == "items_evicted"]
    if result.status != "ok" or faults:
        sys.exit(f"the run cannot be timed (status {result.status}): {'; '.join(faults)}")


def time_run(
    runtime: onbar.Runtime,
    definition: onbar.Definition,
    bars: onbar.Bars,
    compared: str,
    params: dict | None = None,
) -> Timing:
    """From bars in memory to a result, with the start of a jailed worker."""
    gc.collect()
    clock, cpu = time.perf_counter(), time.process_time()
    result = runtime.run(definition, bars, params)
    events, _ = result.events, result.outputs
    seconds, host_cpu = time.perf_counter() - clock, time.process_time() - cpu
    require_clean(result)
    pairs = [(event.bar_time, event.payload[compared]) for event in events]
    return Timing(seconds, host_cpu, result.usage["cpu_seconds"], pairs)


def onbar_runner(runtime: onbar.Runtime, name: str, bars: onbar.Bars) -> Callable[[], Timing]:
    return partial(time_run, runtime, workload(name), bars, WORKLOADS[name])


def best_of(repeats: int, runners: Mapping[str, Callable[[], Timing]]) -> dict[str, Timing]:
    """The least of each time, after a round that warms up."""
    return {name: least(timings) for name, timings in take_turns(repeats, runners).items()}


def take_turns(
    repeats: int,
    runners: Mapping[str, Callable[[], Timing]],
    seconds: float = math.inf,
    *,
    are_warm: bool = False,
) -> dict[str, list[Timing]]:
    """Each runner's timing in each round, after a round that warms up, unless they `are_warm`.

    The machine's speed drifts, so only runs that are close in time compare well. The first runner therefore
    runs between the two fastest of the others, and every second round runs backwards. Once there are
    FEWEST_ROUNDS, no round starts that would be likely to end after `seconds`.
    """
    started = time.perf_counter()
    warm_up = {name: run() for name, run in runners.items()}
    timings: dict[str, list[Timing]] = {name: [warm_up[name]] * are_warm for name in runners}
    subject, *others = runners
    for done in range(are_warm, repeats):
        spent = time.perf_counter() - started
        if done >= FEWEST_ROUNDS and spent + spent / (done + (not are_warm)) > seconds:
            break
        others.sort(key=lambda name: least([warm_up[name], *timings[name]]).seconds)
        order = [*others[:1], subject, *others[1:]]
        for name in reversed(order) if done % 2 else order:
            timing = runners[name]()
            if timing.events != warm_up[name].events:
                sys.exit(f"{name} gave different events from one run to the next")
            timings[name].append(timing)
    return timings


def least(timings: Sequence[Timing]) -> Timing:
    parts = (min(getattr(t, part) for t in timings) for part in ("seconds", "host_cpu", "engine_cpu"))
    return Timing(*parts, timings[0].events)


def median_ratio(theirs: Sequence[float], ours: Sequence[float]) -> float:
    """Of times paired by round: a slow spell that falls on both of a pair cancels out."""
    return statistics.median(their / our for their, our in zip(theirs, ours, strict=True))


def require_same_events(subject: str, timings: Mapping[str, Timing]) -> int:
    """The count, once all have the same events as the first: on the same bars, with the same values."""
    (first, expected), *others = ((name, sorted(timing.events)) for name, timing in timings.items())
    if not expected:
        sys.exit(f"{subject}: {first} gave no events, so there is nothing to compare; use more bars")
    for name, events in others:
        if len(events) != len(expected):
            sys.exit(f"{subject}: {name} gave {len(events):,} events, and {first} {len(expected):,}")
        for theirs, ours in zip(events, expected, strict=True):
            if theirs[0] != ours[0] or not math.isclose(theirs[1], ours[1], abs_tol=1e-6):
                sys.exit(f"{subject}: {name} gave the event {theirs} where {first} gave {ours}")
    return len(expected)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In Markdown, as docs/performance.md holds it."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for label, *cells in (header, rule, *rows):
        print(f"| {' | '.join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])} |", flush=True)

"""Five workloads in onbar's two engines, jail included, beside backtesting.py, PineTS and PyneCore.

Styles. onbar runs the plain definitions of workloads/ in every row; the peers' scripts differ.
  same logic    The definition's steps: a New York session test on each bar that also holds for extended
                hours, the once-a-day rule, every active zone tested on each bar, and each level and zone kept
                with its start and end. A peer uses its cheap idiom for a step: a vectorised `init`, session
                bounds found once a day, max() over the zones' bottoms, plain records in place of drawings.
                The regression and the classifier keep their loops.
  hand-reduced  Only what finds the same events on these bars: no level or zone is kept, gaps are held in
                order of price, and a range is not tested once it has broken.
  NumPy         Array arithmetic in place of those loops, in backtesting.py alone.
In all, a peer's event is only a time and a value. Events must equal onbar's in number, bar and value.

Method. Each contender is timed in a warm process of its own, from bars in memory to a result whose events and
outputs have been read, one at a time. All warm up on a tenth of the bars. V8 and the peer that was fastest
there then run on all the bars, as does any other that would take under --patience seconds. The rest stay on
the tenth: their times are scaled up, and marked *.

Each round runs each contender once: V8 between the two quickest runs, and every second round backwards. A row
stops after --repeats rounds, or sooner (but not before 3) to stay within --seconds. The table gives each
contender's best time. A ratio is, for each peer, the median over rounds of its time over onbar's in that
round; and then the least of those. A target is judged by V8's ratio on the clock.

onbar's processor time is its host's and its engine's. Neither that nor the clock has the start of V8's
process, which onbar does ahead of need, between runs.

The first run installs the peers into benchmarks/.peers.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path

import harness
from contenders.installing import NODE_PEERS, PYTHON_PEERS, install_missing, node_tool
from harness import Timing

import onbar

CONTENDERS = harness.HERE / "contenders"
PEERS = {
    "backtesting.py": [sys.executable, CONTENDERS / "run_backtesting.py"],
    "PineTS": [*node_tool("node"), "--expose-gc", CONTENDERS / "run_pinets.js"],
    "PyneCore": [sys.executable, CONTENDERS / "run_pynecore.py"],
}
ENGINES = {"V8": "v8", "QuickJS": "quickjs"}
COMPARED = harness.WORKLOADS | {"regression": "edge", "classifier": "distance"}
# At the default, the classifier runs out of time in QuickJS.
LIMITS = onbar.Limits(execution_seconds=60)
ENVIRONMENT = {"PYTHONPATH": str(PYTHON_PEERS), "TQDM_DISABLE": "1", "PYNE_SAVE_SCRIPT_TOML": "0"}
_START_SECONDS = 0.4
MEASURES = (attrgetter("seconds"), attrgetter("cpu"))


@dataclass(frozen=True)
class Row:
    workload: str
    style: str
    script: str
    """The name of the peers' scripts."""
    bars: int
    target: int | None = None
    idle_bars: int = 0
    """The first bars, which take next to no time."""
    peers: tuple[str, ...] = tuple(PEERS)

    @property
    def tenth(self) -> int:
        return self.idle_bars + (self.bars - self.idle_bars) // 10

    def scale(self, count: int) -> float:
        return (self.bars - self.idle_bars) / (count - self.idle_bars)


ROWS = (
    Row("ema-cross", "same logic", "ema-cross", 1_000_000, target=10),
    Row("opening-range-break", "same logic", "opening-range-break-same-logic", 1_000_000, target=10),
    Row("gap-zones", "same logic", "gap-zones-same-logic", 100_000, target=5),
    Row("regression", "same logic", "regression", 100_000, target=10),
    Row("classifier", "same logic", "classifier", 6000, idle_bars=2005),
    Row("opening-range-break", "hand-reduced", "opening-range-break", 100_000),
    Row("gap-zones", "hand-reduced", "gap-zones", 100_000),
    Row("regression", "NumPy", "regression-numpy", 100_000, peers=("backtesting.py",)),
    Row("classifier", "NumPy", "classifier-numpy", 6000, idle_bars=2005, peers=("backtesting.py",)),
)


@contextmanager
def started_peers(bars: onbar.Bars) -> Iterator[dict[str, subprocess.Popen]]:
    """Each ends when its input is closed."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        file = Path(folder, "bars.json")
        names = ("time", "open", "high", "low", "close", "volume")
        file.write_text(json.dumps({name: getattr(bars, name).tolist() for name in names}))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        start = partial(subprocess.Popen, env=os.environ | ENVIRONMENT, **pipes)
        yield {name: stack.enter_context(start([*run, file, NODE_PEERS])) for name, run in PEERS.items()}


def time_peer(peer: str, process: subprocess.Popen, script: str, count: int) -> Timing:
    print(script, count, file=process.stdin)
    reply = process.stdout.readline()
    if not reply:
        sys.exit(f"{peer} stopped on {script}; see its message above")
    return Timing(**json.loads(reply))


def time_onbar(runtime: onbar.Runtime, workload: str, bars: onbar.Bars, count: int) -> Timing:
    timing = harness.time_run(runtime, harness.workload(workload), bars[:count], COMPARED[workload])
    # The next worker starts now, and must not slow the contender whose turn it is.
    time.sleep(_START_SECONDS * (runtime.engine == "v8"))
    return timing


def choose_counts(row: Row, runners: dict[str, Callable[[int], Timing]], patience: int) -> dict[str, int]:
    """Warms each contender up, and gives the number of bars that it is to be timed on."""
    expected = {name: run(row.tenth).seconds * row.scale(row.tenth) for name, run in runners.items()}
    needed = ("V8", min(row.peers, key=expected.__getitem__))
    return {name: row.bars if name in needed or expected[name] < patience else row.tenth for name in runners}


def compare(row: Row, rounds: dict[str, list[Timing]], counts: dict[str, int], bars: onbar.Bars) -> list[str]:
    """A row's cells, from the count of events on."""
    ours = rounds["V8"][0]
    for name, count in counts.items():
        last = bars.time[count - 1]
        same_bars = replace(ours, events=[event for event in ours.events if event[0] <= last])
        harness.require_same_events(row.script, {"V8": same_bars, name: rounds[name][0]})
    clock, cpu = (
        {name: [measure(each) * row.scale(counts[name]) for each in rounds[name]] for name in rounds}
        for measure in MEASURES
    )

    def best(name: str) -> str:
        mark = "*" * (counts[name] < row.bars)
        return f"{min(clock[name]) * 1000:,.0f} ({min(cpu[name]) * 1000:,.0f}){mark}"

    def ratio(times: dict[str, list[float]], engine: str) -> float:
        return min(harness.median_ratio(times[peer], times[engine]) for peer in row.peers)

    return [
        f"{len(ours.events):,}",
        *(best(name) if name in rounds else "" for name in (*ENGINES, *PEERS)),
        *(f"{ratio(clock, engine):.2f} ({ratio(cpu, engine):.2f})" for engine in ENGINES),
        f"{row.target}: {harness.verdict(ratio(clock, 'V8') >= row.target)}" if row.target else "",
    ]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, number = parser.add_argument, harness.whole_number
    add("--targets", action="store_true", help="only the rows that have a target")
    add("--only", choices=COMPARED, action="append", help="only this workload; repeat it")
    add("--bars", type=number(3000, 1_000_000), default=1_000_000, help="at most so many in any row")
    add("--repeats", type=number(1, 1000), default=15, help="timed rounds; default %(default)s")
    add("--seconds", type=number(1, 3600), default=20, help="for each row; default %(default)s")
    add("--patience", type=number(1, 3600), default=3, help="seconds for a run; default %(default)s")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    rows = [
        row if row.bars <= options.bars else replace(row, bars=options.bars, target=None)
        for row in ROWS
        if (row.target or not options.targets) and row.workload in (options.only or COMPARED)
    ]
    if not rows:
        sys.exit("that workload has no target; leave out --targets")
    install_missing()
    bars, table = harness.session_bars(max(row.bars for row in rows)), []
    with ExitStack() as stack:
        peers = stack.enter_context(started_peers(bars))
        runtimes = {
            name: stack.enter_context(onbar.Runtime(limits=LIMITS, engine=engine))
            for name, engine in ENGINES.items()
        }
        for row in rows:
            print(f"Timing {row.workload} ({row.style})", file=sys.stderr)
            runners = {name: partial(time_onbar, each, row.workload, bars) for name, each in runtimes.items()}
            runners |= {peer: partial(time_peer, peer, peers[peer], row.script) for peer in row.peers}
            counts = choose_counts(row, runners, options.patience)
            sized = {name: partial(run, counts[name]) for name, run in runners.items()}
            rounds = harness.take_turns(options.repeats, sized, options.seconds, are_warm=True)
            sizes = f"{row.bars:,}", str(len(rounds["V8"]))
            table.append([row.workload, row.style, *sizes, *compare(row, rounds, counts, bars)])
    print(
        "Best milliseconds on the clock (and of processor time); * is scaled up from a tenth of the bars.\n"
        f"Ratios are fastest peer / onbar. Python {platform.python_version()}, {os.cpu_count()} cores, "
        f"load {os.getloadavg()[0]:.1f}.\n"
    )
    ratios = [f"Ratio, {engine}" for engine in ENGINES]
    header = ["Workload", "Peers' scripts", "Bars", "Rounds", "Events", *ENGINES, *PEERS, *ratios, "Target"]
    harness.print_table(header, table)


if __name__ == "__main__":
    main()

"""Three workloads in onbar, jail included, beside backtesting.py, PineTS and PyneCore.

Styles. onbar runs the plain definitions of workloads/ in every row; the peers' scripts differ.
  same logic    The definition's steps: a New York session test on each bar that also holds for extended
                hours, the once-a-day rule, every active zone tested on each bar, and each level and zone kept
                with its start and end. A peer uses its cheap idiom for a step: a vectorised `init`, session
                bounds found once a day, max() over the zones' bottoms, plain records in place of drawings.
  hand-reduced  Only what finds the same events on these bars: no level or zone is kept, gaps are held in
                order of price, and a range is not tested once it has broken.
In both, a peer's event is only a time and a value. Events must equal onbar's in number, bar and value.

Method. Each contender is timed in a warm process of its own, from bars in memory to a result, one at a time.
After a round that warms up, each round runs each contender once: onbar between the two fastest peers, and
every second round backwards. A row stops after --repeats rounds, or sooner (but not before 3) to stay within
--seconds. The table gives each contender's best time, and two ratios of the fastest peer's time to onbar's:
  best    the least of the peers' best times, over onbar's best time
  median  for each peer, the median over rounds of its time over onbar's in that round; then the least of them
The target is judged by the median, which a machine whose speed drifts moves less.

The first run installs the peers into benchmarks/.peers.
"""

import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import harness
from contenders.installing import NODE_PEERS, PYTHON_PEERS, install_missing, node_tool
from harness import Timing

import onbar

TARGET = 2
CONTENDERS = harness.HERE / "contenders"
PEERS = {
    "backtesting.py": [sys.executable, CONTENDERS / "run_backtesting.py"],
    "PineTS": [*node_tool("node"), "--expose-gc", CONTENDERS / "run_pinets.js"],
    "PyneCore": [sys.executable, CONTENDERS / "run_pynecore.py"],
}
ROWS = (
    # The workload, the style, and the name of the peers' scripts.
    ("ema-cross", "same logic", "ema-cross"),
    ("opening-range-break", "same logic", "opening-range-break-same-logic"),
    ("opening-range-break", "hand-reduced", "opening-range-break"),
    ("gap-zones", "same logic", "gap-zones-same-logic"),
    ("gap-zones", "hand-reduced", "gap-zones"),
)
ENVIRONMENT = {"PYTHONPATH": str(PYTHON_PEERS), "TQDM_DISABLE": "1", "PYNE_SAVE_SCRIPT_TOML": "0"}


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


def time_peer(peer: str, process: subprocess.Popen, script: str) -> Timing:
    print(script, file=process.stdin)
    reply = process.stdout.readline()
    if not reply:
        sys.exit(f"{peer} stopped on {script}; see its message above")
    return Timing(**json.loads(reply))


def compare(subject: str, rounds: dict[str, list[Timing]], *, by_cpu: bool) -> list[str]:
    """A row's cells, from the count of events on."""
    count = harness.require_same_events(subject, {name: timings[0] for name, timings in rounds.items()})
    ours, *theirs = ([t.cpu if by_cpu else t.seconds for t in timings] for timings in rounds.values())
    best = min(map(min, theirs)) / min(ours)
    median = min(harness.median_ratio(times, ours) for times in theirs)
    return [
        f"{count:,}",
        str(len(ours)),
        *(f"{min(times) * 1000:,.0f}" for times in (ours, *theirs)),
        f"{best:.2f}x",
        f"{median:.2f}x",
        harness.verdict(median >= TARGET),
    ]


def main() -> None:
    parser = harness.size_options(__doc__, repeats=15)
    parser.add_argument(
        "--seconds", type=harness.whole_number(1, 3600), default=40, help="for each row; default %(default)s"
    )
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine moves less"
    )
    options = parser.parse_args()
    install_missing()
    bars, rows = harness.session_bars(options.bars), []
    with onbar.Runtime() as runtime, started_peers(bars) as peers:
        for name, style, script in ROWS:
            subject = f"{name} ({style})"
            print(f"Timing {subject}", file=sys.stderr)
            runners = {"onbar": harness.onbar_runner(runtime, name, bars)}
            runners |= {peer: partial(time_peer, peer, process, script) for peer, process in peers.items()}
            rounds = harness.take_turns(options.repeats, runners, options.seconds)
            rows.append([name, style, *compare(subject, rounds, by_cpu=options.cpu)])
    print(
        f"Best milliseconds {'of CPU' if options.cpu else 'on the clock'} for {len(bars):,} bars; ratios are "
        f"fastest peer / onbar; Python {platform.python_version()}, {os.cpu_count()} cores\n"
    )
    ratios = ["best ratio", "median ratio", f"median >= {TARGET}x"]
    harness.print_table(["workload", "style", "events", "rounds", "onbar", *PEERS, *ratios], rows)


if __name__ == "__main__":
    main()

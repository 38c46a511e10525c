"""Three workloads in onbar, jail included, beside the same logic in backtesting.py, PineTS and PyneCore.

Each is timed in a warm process of its own, from bars in memory to a result. Their events must agree in
number, bar and value. The peers are written for speed and find only the events: they draw nothing, keep
gaps in order of price, and stop testing a range once it has broken. onbar's definitions are written plainly,
and also record their lines and zones.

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
from harness import WORKLOADS, Timing

import onbar

TARGET = 2
CONTENDERS = harness.HERE / "contenders"
PEERS = {
    "backtesting.py": [sys.executable, CONTENDERS / "run_backtesting.py"],
    "PineTS": [*node_tool("node"), "--expose-gc", CONTENDERS / "run_pinets.js"],
    "PyneCore": [sys.executable, CONTENDERS / "run_pynecore.py"],
}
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


def time_peer(peer: str, process: subprocess.Popen, workload: str) -> Timing:
    print(workload, file=process.stdin)
    reply = process.stdout.readline()
    if not reply:
        sys.exit(f"{peer} stopped on {workload}; see its message above")
    return Timing(**json.loads(reply))


def main() -> None:
    parser = harness.size_options(__doc__)
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which a busy machine moves less"
    )
    options = parser.parse_args()
    install_missing()
    bars, rows = harness.session_bars(options.bars), []
    with onbar.Runtime() as runtime, started_peers(bars) as peers:
        for name in WORKLOADS:
            print(f"Timing {name}", file=sys.stderr)
            runners = {"onbar": harness.onbar_runner(runtime, name, bars)}
            runners |= {peer: partial(time_peer, peer, process, name) for peer, process in peers.items()}
            best = harness.best_of(options.repeats, runners)
            count = harness.require_same_events(name, best)
            ours, *theirs = (timing.cpu if options.cpu else timing.seconds for timing in best.values())
            ratio = min(theirs) / ours
            times = (f"{seconds * 1000:,.0f}" for seconds in (ours, *theirs))
            rows.append([name, f"{count:,}", *times, f"{ratio:.2f}x", harness.verdict(ratio >= TARGET)])
    print(
        f"Milliseconds {'of CPU' if options.cpu else 'on the clock'} for {len(bars):,} bars, "
        f"best of {options.repeats}; Python {platform.python_version()}, {os.cpu_count()} cores\n"
    )
    harness.print_table(
        ["workload", "events", "onbar", *PEERS, "fastest peer / onbar", f">= {TARGET}x"], rows
    )


if __name__ == "__main__":
    main()

"""Where the time of each workload goes, in microseconds of CPU for each bar.

empty onBar  the engine's part of a run that does nothing: the wire and the loop
logic        what the workload adds in the engine: its code, ctx, checks and the record of what it did
host         Python's part: sending the bars, checking the replies and building the result
bare loop    the engine's floor: the same events from a hand-written loop over typed arrays, with no
             ctx, drawings, checks, wire or jail
"""

import json
import time
from collections.abc import Callable
from functools import partial

import _quickjs
import harness
from harness import WORKLOADS, Timing

import onbar

PROBES = harness.HERE / "probes"


def load_bare_loops(bars: onbar.Bars) -> Callable[..., str]:
    call = _quickjs.Context().eval((PROBES / "bare_loops.js").read_text(encoding="utf-8"))
    columns = {name: getattr(bars, name) for name in ("time", "high", "low", "close")}
    for name, values in (columns | {"opens": bars.time[:: harness.SESSION_MINUTES]}).items():
        call("load", name, json.dumps(values.tolist()))
    return call


def time_bare_loop(call: Callable[..., str], name: str) -> Timing:
    clock, cpu = time.perf_counter(), time.thread_time()
    call("run", name)
    seconds, cpu = time.perf_counter() - clock, time.thread_time() - cpu
    return Timing(seconds, engine_cpu=cpu, events=json.loads(call("take")))


def main() -> None:
    options = harness.size_options(__doc__).parse_args()
    bars, rows = harness.session_bars(options.bars), []
    bare_loops = load_bare_loops(bars)
    with onbar.Runtime() as runtime:
        runners = {"empty": partial(harness.time_run, runtime, onbar.load(PROBES / "empty.js"), bars, "")}
        for name in WORKLOADS:
            runners[name] = harness.onbar_runner(runtime, name, bars)
            runners[f"bare {name}"] = partial(time_bare_loop, bare_loops, name)
        best = harness.best_of(options.repeats, runners)
    empty = best["empty"].engine_cpu
    for name in ("empty", *WORKLOADS):
        ours, bare = best[name], best.get(f"bare {name}")
        parts = (empty, ours.engine_cpu - empty, ours.host_cpu, ours.cpu, ours.seconds)
        row = [name, *(f"{seconds / len(bars) * 1e6:.2f}" for seconds in parts)]
        if bare:
            harness.require_same_events(name, {"onbar": ours, "the bare loop": bare})
            row += [f"{bare.cpu / len(bars) * 1e6:.2f}", f"{ours.cpu / bare.cpu:.1f}x"]
        rows.append(row if bare else [*row, "", ""])
    print(f"Microseconds for each of {len(bars):,} bars, best of {options.repeats}\n")
    header = ["workload", "empty onBar", "logic", "host", "all CPU", "clock", "bare loop", "all CPU / bare"]
    harness.print_table(header, rows)


if __name__ == "__main__":
    main()

"""Time and memory as the bars grow tenfold; then a stream's latency and memory, a bar at a time.

The limits on a result's size are raised, since gap-zones gives over a million events on ten million bars.
Memory counts as flat if it grows by at most 1 MB, or a worker's by at most a tenth.
"""

import gc
import time

import harness
import numpy as np
import psutil
from harness import WORKLOADS

import onbar
from onbar.market.presets import random_bars

SCALING_TARGET = 11
PUSH_TARGET_MS = 1
LIMITS = onbar.Limits(events=5_000_000, items=5_000_000, result_mb=4096, run_seconds=3600)


def is_flat(before_mb: float, after_mb: float) -> bool:
    return after_mb - before_mb <= max(before_mb / 10, 1)


def measure(
    runtime: onbar.Runtime, name: str, bars: onbar.Bars, scan: bool = False
) -> tuple[float, float, float, int]:
    """Seconds on the clock and of CPU, the worker's peak memory in MB, and the count of events."""
    definition = harness.workload(name)
    engine_cpu = peak_mb = events = done = 0
    gc.collect()
    clock, cpu = time.perf_counter(), time.process_time()
    for part in runtime.scan(definition, bars) if scan else [runtime.run(definition, bars)]:
        # A long enough walk leaves over 1,000 gaps open, and evicting them is part of the work.
        harness.require_clean(part, may_evict=True)
        engine_cpu += part.usage["cpu_seconds"]
        peak_mb = max(peak_mb, part.usage["memory_mb"])
        events += len(part.events)
        done += part.bars
    if done != len(bars):
        raise SystemExit(f"{name} processed {done:,} bars of {len(bars):,}")
    return time.perf_counter() - clock, time.process_time() - cpu + engine_cpu, peak_mb, events


def scaling_row(runtime: onbar.Runtime, name: str, bars: onbar.Bars, repeats: int, scan: bool) -> list[str]:
    sizes = (bars[: len(bars) // 10], bars)
    measure(runtime, name, bars[:2000])
    rounds = [[measure(runtime, name, size, scan) for size in sizes] for _ in range(repeats)]
    seconds, cpu, peak_mb, events = np.min(rounds, axis=0).T
    ratio = seconds[1] / seconds[0]
    return [
        name,
        f"{events[0]:,.0f} / {events[1]:,.0f}",
        f"{seconds[0]:.2f} / {seconds[1]:.2f}",
        f"{ratio:.2f}x",
        f"{cpu[1] / cpu[0]:.2f}x",
        harness.verdict(ratio <= SCALING_TARGET),
        f"{peak_mb[0]:.1f} / {peak_mb[1]:.1f}",
        harness.verdict(is_flat(*peak_mb)),
    ]


def stream_row(runtime: onbar.Runtime, name: str, bars: onbar.Bars) -> list[str]:
    """Memory is read after a fifth of the pushes, once the kept history has filled, and at the end."""
    definition, host = harness.workload(name), psutil.Process()
    # Filled now, so that keeping the times does not count as growth.
    milliseconds = np.full(len(bars), np.nan)
    host_mb, worker_mb, events = [], [], 0
    with runtime.stream(definition, bars.timeframe) as stream:
        for at in range(len(bars)):
            bar = bars[at : at + 1]
            clock = time.perf_counter()
            result = stream.push(bar)
            milliseconds[at] = (time.perf_counter() - clock) * 1000
            harness.require_clean(result, may_evict=True)
            events += len(result.events)
            if at + 1 in (len(bars) // 5, len(bars)):
                gc.collect()
                host_mb.append(host.memory_info().rss / 2**20)
                worker_mb.append(result.usage["memory_mb"])
    if events != (expected := measure(runtime, name, bars)[-1]):
        raise SystemExit(f"{name}: the stream gave {events:,} events, and one batch {expected:,}")
    median, slow = np.percentile(milliseconds, (50, 99))
    return [
        name,
        f"{median:.3f}",
        f"{slow:.3f}",
        harness.verdict(median <= PUSH_TARGET_MS),
        *(f"{before:.1f} / {after:.1f}" for before, after in (host_mb, worker_mb)),
        harness.verdict(is_flat(*worker_mb) and host_mb[1] - host_mb[0] <= 1),
    ]


def main() -> None:
    parser = harness.size_options(__doc__, bars=10_000_000, repeats=1, most_bars=10_000_000)
    parser.add_argument("--pushes", type=harness.whole_number(5, harness.MOST_SESSION_BARS), default=100_000)
    parser.add_argument("--only", choices=("batch", "stream"))
    parser.add_argument("--workload", choices=WORKLOADS, action="append", help="default: all three")
    parser.add_argument("--scan", action="store_true", help="time Runtime.scan, as collect uses it, not run")
    options = parser.parse_args()
    names = options.workload or WORKLOADS
    with onbar.Runtime(LIMITS) as runtime:
        # Streams go first: memory that the long runs had freed would hide the host's growth.
        if options.only != "batch":
            bars = harness.session_bars(options.pushes)
            rows = [stream_row(runtime, name, bars) for name in names]
            print(f"{len(bars):,} pushes of one bar; memory after {len(bars) // 5:,} / after all\n")
            header = ["workload", "median ms", "99th percentile", f"<= {PUSH_TARGET_MS} ms"]
            harness.print_table([*header, "host MB", "worker's peak MB", "flat"], rows)
            print()
        if options.only != "stream":
            bars = random_bars(options.bars)
            rows = [scaling_row(runtime, name, bars, options.repeats, options.scan) for name in names]
            method = "scan" if options.scan else "run"
            print(f"{len(bars) // 10:,} / {len(bars):,} bars through {method}, best of {options.repeats}\n")
            header = ["workload", "events", "seconds", "ratio", "CPU ratio", f"<= {SCALING_TARGET}x"]
            harness.print_table([*header, "worker's peak MB", "flat"], rows)


if __name__ == "__main__":
    main()

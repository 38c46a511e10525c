"""How long many open streams need to take one bar, and the memory that they hold.

Memory is the proportional set size (Linux), which counts a page that processes share only once.
"""

import argparse
import resource
import statistics
import sys
import time
from collections.abc import Sequence

import harness
import psutil

import onbar

HISTORY = 200
MOST_SECONDS = 1
MOST_MB = 4000


def memory_mb() -> tuple[float, float]:
    """The host's, and that of all its workers."""
    host = psutil.Process()
    workers = sum(each.memory_full_info().pss for each in host.children(recursive=True))
    return host.memory_full_info().pss / 2**20, workers / 2**20


def allow_descriptors(streams: int) -> None:
    needed, (soft, hard) = 2 * streams + 100, resource.getrlimit(resource.RLIMIT_NOFILE)
    if needed > hard:
        sys.exit(f"{streams:,} streams need {needed:,} open files, and the hard limit is {hard:,}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, needed), hard))


def require_events(outcomes: Sequence[object], expected: list[tuple[int, str]]) -> None:
    for outcome in outcomes:
        if not isinstance(outcome, onbar.Result):
            sys.exit(f"a push was refused: {outcome}")
        harness.require_clean(outcome)
        if [(event.bar_time, event.event) for event in outcome.events] != expected:
            sys.exit("a stream's events differ from those of the batch run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=harness.whole_number(1, 10_000), default=1000)
    parser.add_argument("--repeats", type=harness.whole_number(1, 1000), default=10, help="bars to time")
    options = parser.parse_args()
    allow_descriptors(options.streams)
    definition, bars = harness.workload("ema-cross"), harness.session_bars(2000)
    used: list[float] = []

    with onbar.Runtime(on_usage=lambda usage: used.append(usage.cpu_seconds)) as runtime:
        emitted = [(event.bar_time, event.event) for event in runtime.run(definition, bars).events]
        before, started, streams = memory_mb(), time.perf_counter(), []
        for count in range(1, options.streams + 1):
            streams.append(runtime.stream(definition, "1m"))
            streams[-1].push(bars[:HISTORY])
            if count == 100 and (sum(memory_mb()) - sum(before)) * options.streams / 100 > MOST_MB:
                sys.exit(f"by the first 100, {options.streams:,} streams would take over {MOST_MB:,} MB")
        opening = time.perf_counter() - started

        ways = {
            "push_all": lambda bar: onbar.push_all(streams, bar),
            "a loop of push": lambda bar: [stream.push(bar) for stream in streams],
        }
        rounds: dict[str, list[harness.Timing]] = {name: [] for name in ways}
        for index, name in enumerate([*ways] * options.repeats, HISTORY):
            used.clear()
            started, cpu = time.perf_counter(), time.process_time()
            outcomes = ways[name](bars[index : index + 1])
            seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
            rounds[name].append(harness.Timing(seconds, cpu, sum(used)))
            require_events(outcomes, [each for each in emitted if each[0] == bars.time[index]])
        host_mb, workers_mb = (after - start for after, start in zip(memory_mb(), before, strict=True))

    rows = []
    for name, timings in rounds.items():
        clock, host, engines = zip(*((t.seconds, t.host_cpu, t.engine_cpu) for t in timings), strict=True)
        figures = statistics.median(clock), max(clock), statistics.median(host), statistics.median(engines)
        rows.append([name, *(f"{each:.3f}" for each in figures), harness.verdict(figures[0] <= MOST_SECONDS)])
    header = [f"one bar to {options.streams:,} streams, s", "median", "slowest", "host's cpu", "workers' cpu"]
    harness.print_table([*header, f"within {MOST_SECONDS} s"], rows)
    print(f"\nOpening them, with {HISTORY} bars of history each, took {opening:.1f} s.")
    print(f"They hold {workers_mb:,.0f} MB in workers, and {host_mb:,.0f} MB in the host.")


if __name__ == "__main__":
    main()

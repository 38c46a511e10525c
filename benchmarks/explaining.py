"""What explaining the last bar, and counting the funnel, cost over a plain run of the same bars.

Each figure is the median, over the rounds, of the ratio of processor times: the host's and the engines'.
"""

import time
from collections.abc import Callable
from functools import partial

import harness

import onbar

MOST_RATIOS = {"the last bar": 2, "the funnel": 4}


def timed(call: Callable) -> harness.Timing:
    clock, cpu = time.perf_counter(), time.process_time()
    found = call()
    seconds, host_cpu = time.perf_counter() - clock, time.process_time() - cpu
    harness.require_clean(found)
    return harness.Timing(seconds, host_cpu, found.usage["cpu_seconds"], [])


def main() -> None:
    options = harness.size_options(__doc__, bars=50_000, repeats=9).parse_args()
    bars, rows = harness.session_bars(options.bars), []
    with onbar.Runtime() as runtime:
        for name in harness.WORKLOADS:
            files = harness.workload(name)
            calls = {
                "plain": partial(runtime.run, files, bars),
                "the last bar": partial(runtime.explain, files, bars, at=int(bars.time[-1])),
                "the funnel": partial(runtime.explain, files, bars),
            }
            rounds = harness.take_turns(
                options.repeats, {key: partial(timed, call) for key, call in calls.items()}
            )
            cpu = {key: [each.host_cpu + each.engine_cpu for each in found] for key, found in rounds.items()}
            for key, most in MOST_RATIOS.items():
                ratio = harness.median_ratio(cpu[key], cpu["plain"])
                rows.append([f"{name}, {key}", f"{ratio:.2f}", str(most), harness.verdict(ratio <= most)])
    harness.print_table(["explaining", "over a plain run", "at most", "met"], rows)


if __name__ == "__main__":
    main()

"""What series cost: ema-cross written with series and `crossover`, over the same with `{ ago: 1 }`.

Each figure is the median, over the rounds, of the ratio of the two processor times in that round.
"""

from functools import partial

import harness

import onbar

MOST_RATIO = 1.5


def main() -> None:
    options = harness.size_options(__doc__, repeats=15).parse_args()
    bars, compared = harness.session_bars(options.bars), harness.WORKLOADS["ema-cross"]
    with onbar.Runtime() as runtime:
        runners = {
            name: partial(harness.time_run, runtime, harness.workload(name), bars, compared)
            for name in ("ema-cross", "ema-cross-series")
        }
        rounds = harness.take_turns(options.repeats, runners)
    harness.require_same_events("ema-cross", {name: timings[0] for name, timings in rounds.items()})
    rows = []
    for label, part in (("the engine", "engine_cpu"), ("the engine and the host", "cpu")):
        plain, with_series = ([getattr(each, part) for each in timings] for timings in rounds.values())
        ratio = harness.median_ratio(with_series, plain)
        rows.append([label, f"{ratio:.2f}", harness.verdict(ratio <= MOST_RATIO)])
    harness.print_table(["processor time of", "with series, over without", f"at most {MOST_RATIO}"], rows)


if __name__ == "__main__":
    main()

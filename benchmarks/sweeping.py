"""How much faster `onbar sweep` is on two cores than on one.

Each time is that of the whole command, start-up and file reading included, held to its cores by
affinity (Linux). Run it on a quiet machine: python benchmarks/sweeping.py
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from onbar.market.presets import random_bars

TARGET = 1.7
DEFINITION = Path(__file__).parent.parent / "examples" / "opening-range-break"


def timed_sweep(arguments: list[str], cores: list[int]) -> tuple[float, list[int]]:
    """Seconds on the clock, and each job's count of events."""
    command = [sys.executable, "-m", "onbar", "sweep", *arguments, "--json"]
    began = time.perf_counter()
    done = subprocess.run(
        command, capture_output=True, check=True, preexec_fn=lambda: os.sched_setaffinity(0, cores)
    )
    return time.perf_counter() - began, [job["events_total"] for job in json.loads(done.stdout)["jobs"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bars", type=int, default=200_000, help="in each file")
    parser.add_argument("--files", type=int, default=4)
    parser.add_argument("--values", type=int, default=8, help="of the param that is swept")
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        sys.exit("this needs two cores")

    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.files):
            random_bars(options.bars, "5m", seed).to_frame().to_csv(Path(folder, f"{seed}.csv"))
        minutes = ",".join(str(5 * step) for step in range(1, options.values + 1))
        arguments = [str(DEFINITION), "--data", f"{folder}/*.csv", "--set", f"minutes={minutes}"]
        rounds = [[timed_sweep(arguments, cores[:count]) for count in (1, 2)] for _ in range(options.rounds)]

    counts = {tuple(events) for pair in rounds for _, events in pair}
    if len(counts) != 1 or not all(counts.pop()):
        sys.exit("the sweeps gave different events, or none")
    jobs = options.files * options.values
    seconds = [min(pair[column][0] for pair in rounds) for column in (0, 1)]
    print(f"{jobs} jobs of {options.bars:,} bars, from {options.files} CSV files")
    print(f"{'cores':>5} {'seconds':>8} {'bars/s':>10} {'speed-up':>9}")
    for count, taken in enumerate(seconds, 1):
        print(f"{count:>5} {taken:>8.2f} {jobs * options.bars / taken:>10,.0f} {seconds[0] / taken:>8.2f}x")
    print(f"target: at least {TARGET}x, {'met' if seconds[0] / seconds[1] >= TARGET else 'MISSED'}")


if __name__ == "__main__":
    main()

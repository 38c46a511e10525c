"""Checks generated definitions: `python -m fuzz.definitions [--count 100000] [--first SEED]`.

A finding is printed with its seed, and `--first SEED --count 1 --show` runs that case again.
"""

import argparse
import os
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from fuzz.definitions import generate
from fuzz.definitions.properties import Checker

_BATCH = 1000


def check_seeds(seeds: range) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    with Checker() as checker:
        for seed in seeds:
            try:
                checker.check_explaining(case := generate(seed))
                outcomes[checker.check(case)] += 1
            except Exception:
                outcomes["findings"] += 1
                print(f"Seed {seed}: {traceback.format_exc(limit=-1)}", flush=True)
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser("python -m fuzz.definitions", description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--show", action="store_true", help="print each definition")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    for seed in seeds if options.show else ():
        print(generate(seed))
    outcomes = Counter({"findings": 0})
    with ProcessPoolExecutor(options.processes) as pool:
        for batch in pool.map(check_seeds, (seeds[at : at + _BATCH] for at in range(0, len(seeds), _BATCH))):
            outcomes.update(batch)
            tally = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
            print(f"{outcomes.total():,} definitions: {tally}", flush=True)
    return 1 if outcomes["findings"] else 0


if __name__ == "__main__":
    sys.exit(main())

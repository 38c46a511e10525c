"""Checks generated definitions: `python -m fuzz.definitions [--count 100000] [--first SEED]`.

A finding is printed with its seed, and `--first SEED --count 1 --show` runs that case again.
"""

import argparse
import os
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from fuzz.definitions import generate
from fuzz.definitions.properties import Checker

_BATCH = 1000


def check_seeds(one_in: int, seeds: range) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    with Checker() as checker:
        for seed in seeds:
            try:
                outcome = checker.check(case := generate(seed))
                if seed % one_in == 0:
                    checker.check_parts(case)
                    checker.check_on_v8(case)
                    checker.check_explaining(case)
                outcomes[outcome] += 1
            except Exception:
                outcomes["findings"] += 1
                print(f"Seed {seed}: {traceback.format_exc(limit=-1)}", flush=True)
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser("python -m fuzz.definitions", description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument(
        "--one-in",
        type=int,
        default=50,
        metavar="N",
        help="the share that is also run in parts, on V8 and explained, which takes six times as long",
    )
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--show", action="store_true", help="print each definition")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    for seed in seeds if options.show else ():
        print(generate(seed))
    outcomes = Counter({"findings": 0})
    with ProcessPoolExecutor(options.processes) as pool:
        batches = (seeds[at : at + _BATCH] for at in range(0, len(seeds), _BATCH))
        for batch in pool.map(partial(check_seeds, options.one_in), batches):
            outcomes.update(batch)
            tally = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
            print(f"{outcomes.total():,} definitions: {tally}", flush=True)
    return 1 if outcomes["findings"] else 0


if __name__ == "__main__":
    sys.exit(main())

"""The soak: 8 threads, 10,000 runs, one in twenty hostile, and workers killed at random.

It fails if an undisturbed run differs from its solo run, if a disturbed one ends as anything but that or a
crash, or if memory, descriptors or processes grow. It also times a warm run. `--runs 400` is a quick try.
"""

import argparse
import gc
import random
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from unittest import mock

import psutil

import onbar
from onbar.market.presets import random_bars
from onbar.sandbox import Worker

ROOT = Path(__file__).parents[1]
HOSTILE = [
    "time/endless-while",
    "time/loop-that-catches",
    "time/backtracking-regex",
    "time/sparse-join",
    "memory/caught-for-ever",
    "memory/one-huge-buffer",
    "memory/fake-text",
    "throws/stack-overflow",
    "limits/ta-instances",
    "tampering/object-prototype",
    "globals/function-by-constructor",
    "linker/cycle",
]
LIMITS = onbar.Limits(execution_seconds=0.25, memory_mb=32)
THREADS, CHECKPOINTS = 8, 5
WARM_RUN_TARGET_MS = 15
MEMORY_GROWTH_ALLOWED_MB = 16


class Killer(threading.Thread):
    """Kills this process's own descendants: mostly workers, and now and then a warm parent."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.stop = threading.Event()
        self.workers: set[int] = set()
        self.parents: list[int] = []

    def run(self) -> None:
        chance = random.Random(0)
        while not self.stop.wait(chance.uniform(0, 0.4)):
            with suppress(psutil.NoSuchProcess, IndexError):
                victim = chance.choice(psutil.Process().children())
                if chance.random() < 0.05:
                    self.parents.append(victim.pid)
                else:
                    # Without the jail there is no warm parent, and the child is itself the worker.
                    victim = chance.choice(victim.children() or [victim])
                    self.workers.add(victim.pid)
                victim.kill()

    def touched(self, pids: list[int]) -> bool:
        return any(pid in self.workers or pid in self.parents for pid in pids)


def note_workers(used: threading.local):
    """Each thread's `used.pids` gets the workers it is given and their parents, or 0 for one already gone."""
    start = Worker.__init__

    def noting(worker, *arguments):
        start(worker, *arguments)
        used.pids.append(worker.pid)
        try:
            used.pids.append(psutil.Process(worker.pid).ppid())
        except psutil.NoSuchProcess:
            used.pids.append(0)

    return mock.patch.object(Worker, "__init__", noting)


def outcome(result: onbar.Result, hostile: bool) -> object:
    if hostile:
        return result.status, [failure.kind for failure in result.failures], result.issues
    return {key: value for key, value in result.to_dict().items() if key != "usage"}


def crashed(result: onbar.Result) -> bool:
    """A dependency's crash is its dependent's "dependency" failure."""
    return any(failure.kind in ("crash", "dependency") for failure in result.failures)


def footprint() -> tuple[float, int, int]:
    """MB held by the host, its descriptors, and its descendants, once the spares have been replaced."""
    time.sleep(1)
    gc.collect()
    host = psutil.Process()
    return host.memory_info().rss / 2**20, host.num_fds(), len(host.children(recursive=True))


def warm_run_ms(runtime: onbar.Runtime) -> float:
    definition, bars = onbar.load(ROOT / "examples/opening-range-break"), random_bars(100)
    times = []
    for _ in range(300):
        started = time.perf_counter()
        result = runtime.run(definition, bars)
        times.append(time.perf_counter() - started)
        assert result.status == "ok"
    return 1000 * statistics.median(times)


def soak(runtime: onbar.Runtime, runs: int) -> bool:
    markets = [random_bars(300, "5m", seed) for seed in range(3)]
    examples = [onbar.load(path) for path in sorted((ROOT / "examples").iterdir()) if path.is_dir()]
    # The soak gives each run one market.
    examples = [each for each in examples if each.name != "relative-strength"]
    normal = [(definition, bars, False) for definition in examples for bars in markets]
    attacks = [(read_hostile(name), markets[0][:5], True) for name in HOSTILE]
    jobs = normal + attacks
    solo = [outcome(runtime.run(definition, bars), hostile) for definition, bars, hostile in jobs]
    used, tally = threading.local(), Counter()

    def one(number: int) -> str:
        index = len(normal) + number // 20 % len(attacks) if number % 20 == 0 else number % len(normal)
        definition, bars, hostile = jobs[index]
        used.pids = []
        result = runtime.run(definition, bars)
        if outcome(result, hostile) == solo[index]:
            return "hostile, as solo" if hostile else "normal, as solo"
        orphaned = not {0, 1}.isdisjoint(used.pids)
        if (orphaned or killer.touched(used.pids)) and crashed(result):
            return "killed, reported as a crash"
        print(f"run {number} of {definition.name}: {result.status} {result.issues} {result.failures}")
        return "WRONG"

    print(f"{'runs':>8}{'host MB':>10}{'descriptors':>13}{'processes':>11}")
    footprints = []
    for checkpoint in range(CHECKPOINTS):
        numbers = range(runs * checkpoint // CHECKPOINTS, runs * (checkpoint + 1) // CHECKPOINTS)
        killer = Killer()
        killer.start()
        with note_workers(used), ThreadPoolExecutor(THREADS) as threads:
            tally.update(threads.map(one, numbers))
        killer.stop.set()
        killer.join()
        tally.update({"workers killed": len(killer.workers), "warm parents killed": len(killer.parents)})
        # A new definition uses every image, so that each count is of a whole pool.
        runtime.run({**examples[0].files, "new.js": f"// {checkpoint}"}, markets[0])
        footprints.append(footprint())
        print("{:>8,}{:>10.1f}{:>13}{:>11}".format(numbers.stop, *footprints[-1]))
    for name, count in sorted(tally.items()):
        print(f"{name:<30}{count:>8,}")
    (first_mb, *first), (last_mb, *last) = footprints[0], footprints[-1]
    # A spare that was killed is replaced only when its turn comes, so a count can be short by a few.
    flat = last_mb - first_mb < MEMORY_GROWTH_ALLOWED_MB and all(
        after <= before + 4 for before, after in zip(first, last, strict=True)
    )
    print(f"memory, descriptors and processes: {'flat' if flat else 'GROWING'}")
    return flat and not tally["WRONG"]


def read_hostile(name: str) -> onbar.Definition:
    from tests.hostile.cases import read_case

    return onbar.Definition(read_case(name).files, name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    runs = parser.parse_args().runs
    sys.path.append(str(ROOT))
    with onbar.Runtime(LIMITS, workers=THREADS) as runtime:
        median = warm_run_ms(runtime)
        print(
            f"warm run on 100 bars: {median:.2f} ms at the median, "
            f"{median / WARM_RUN_TARGET_MS:.2f} of the {WARM_RUN_TARGET_MS} ms target"
        )
        passed = soak(runtime, runs)
    left = psutil.Process().children(recursive=True)
    print(f"processes left after closing: {len(left)}")
    return 0 if passed and not left and median <= WARM_RUN_TARGET_MS else 1


if __name__ == "__main__":
    sys.exit(main())

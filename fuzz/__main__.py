"""Coverage-guided fuzzing with atheris: `python -m fuzz [--minutes 20] [TARGET ...]`.

The targets share the time, one process after another. Inputs that reach new code are kept in fuzz/work for
the next run, and so is one that fails; `python -m fuzz TARGET --replay FILE` runs that again.
"""

import argparse
import importlib
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

# With its share of the time.
TARGETS = {"frames": 1, "sources": 3, "trees": 2, "replies": 4}
WORK = Path(__file__).parent / "work"


def fuzz_here(name: str, seconds: int) -> None:
    """Never returns: libFuzzer ends the process."""
    import atheris

    with atheris.instrument_imports(include=["onbar"], enable_loader_override=False):
        target = importlib.import_module(f"fuzz.{name}")
        # Lazy imports happen here, where they are instrumented.
        for seed in target.SEEDS:
            target.check(seed)
    corpus = WORK / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-timeout=60", "-verbosity=0", "-print_final_stats=1"]
    options += [f"-artifact_prefix={WORK / name}-", f"-max_len={target.MAX_BYTES}"]
    mutate = getattr(target, "mutate", None)
    mutator = {"custom_mutator": lambda *given: mutate(atheris.Mutate, *given)} if mutate else {}
    atheris.Setup([name, *options, str(corpus)], target.check, **mutator)
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=20, help="for all the targets together")
    parser.add_argument("--replay", type=Path, metavar="FILE")
    parser.add_argument("--here", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    names = options.targets or list(TARGETS)
    if unknown := set(names) - set(TARGETS):
        parser.error(f"no target is called {unknown.pop()}; choose from {', '.join(TARGETS)}")
    if options.replay:
        if len(names) != 1:
            parser.error("--replay needs one target")
        importlib.import_module(f"fuzz.{names[0]}").check(options.replay.read_bytes())
        return 0
    if find_spec("atheris") is None:
        parser.error("atheris is missing; pip install atheris")
    if options.here:
        fuzz_here(names[0], options.here)
    failed = []
    for name in names:
        seconds = max(1, round(60 * options.minutes * TARGETS[name] / sum(map(TARGETS.get, names))))
        print(f"Fuzzing {name} for {seconds} s", flush=True)
        command = [sys.executable, "-m", "fuzz", name, "--here", str(seconds)]
        if subprocess.run(command, cwd=WORK.parents[1], check=False).returncode:
            failed.append(name)
    print(f"Findings in {', '.join(failed)}: see {WORK}" if failed else "No findings")
    return 1 if failed else 0


sys.exit(main())

"""One round of authoring, warm: an edit, lint, the typecheck and a dry run of 5,000 bars.

The peer is the same work asked of the runtime directly, with no store, no tools and no preview.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onbar
from onbar.store import Store
from onbar.tools import Toolbox

TARGET_MS = 400
BARS = 5000
WARM_UP, ROUNDS = 3, 15
EXAMPLE = Path(__file__).parents[1] / "examples" / "opening-range-break"


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def through_tools(box: Toolbox, source: str) -> list[float]:
    def call(name: str, arguments: dict[str, Any] | None = None) -> None:
        outcome = box.call(name, arguments)
        if not outcome.ok or outcome.data.get("issues") or outcome.data.get("events_total") == 0:
            raise SystemExit(outcome.result)

    patches = [{"op": "replace", "path": "main.js", "content": source}]
    times = [milliseconds(partial(call, "apply_flow_edits", {"patches": patches}))]
    times += [milliseconds(partial(call, name)) for name in ("lint_flow", "typecheck_flow", "dry_run_flow")]
    call("wait_for_preview")
    return times


def directly(runtime: onbar.Runtime, files: dict[str, str], bars: onbar.Bars) -> list[float]:
    steps = (runtime.derive, runtime.lint, runtime.typecheck, partial(runtime.run, bars=bars))
    return [milliseconds(partial(step, files)) for step in steps]


def main() -> None:
    files, bars = onbar.load(EXAMPLE).files, onbar.preset("equity-5m")[-BARS:]
    ours, peers = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder) / "store.db") as store,
        onbar.Runtime() as runtime,
        Toolbox(store, "bench", markets={"equity": bars}, runtime=runtime) as box,
    ):
        box.flow.save(files)
        for round in range(WARM_UP + ROUNDS):
            # New text each time, so that no cache answers for the entry.
            ours.append(through_tools(box, f"{files['main.js']}// tools {round}\n"))
            peers.append(directly(runtime, files | {"main.js": f"{files['main.js']}// peer {round}\n"}, bars))

    def medians(rounds: list[list[float]]) -> list[float]:
        rows = [[*times, sum(times)] for times in rounds[WARM_UP:]]
        return [statistics.median(column) for column in zip(*rows, strict=True)]

    print(f"Median of {ROUNDS} rounds on {BARS:,} bars, with the preview recalculating after each edit\n")
    print(f"{'step':<12}{'tools ms':>10}{'runtime ms':>12}{'ratio':>8}")
    steps = ("edit", "lint", "typecheck", "dry run", "round")
    for step, own, peer in zip(steps, medians(ours), medians(peers), strict=True):
        print(f"{step:<12}{own:>10.1f}{peer:>12.1f}{own / peer:>8.2f}")
    total = medians(ours)[-1]
    verdict = "met" if total <= TARGET_MS else "MISSED"
    print(f"\nTarget {TARGET_MS} ms: {verdict}, at {total / TARGET_MS:.2f} of it")


if __name__ == "__main__":
    main()

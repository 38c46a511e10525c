"""The property that a run over any window equals the full run there."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

import onbar
from fuzz.definitions.generator import Case
from onbar.core.output_kinds import OUTPUT_KINDS


def check_windows(runtime: onbar.Runtime, case: Case, count: int = 2) -> list[onbar.Result]:
    """Raises AssertionError where one of `count` windows differs from the full run. Gives their results."""
    random, times = Random(case.seed), case.bars.time
    stop = random.choice((len(times), random.randint(2, len(times))))
    end = int(times[stop]) if stop < len(times) else None
    # Drawings are shown as they stood on the last bar, so the full run has to end where the windows do.
    full = runtime.run(case.files, case.bars[:stop], resolver=case.resolver, others=case.others)
    if any(failure.kind != "script" for failure in full.failures) or full.bars < stop:
        # A window leaves rows out of its result, so it may stay within a limit that the full run passes.
        return []
    results = []
    for first in random.sample(range(1, stop), min(count, stop - 1)):
        start = int(times[first])
        result = runtime.run(
            case.files, case.bars, start=start, end=end, resolver=case.resolver, others=case.others
        )
        assert result.bars, f"the window from bar {first} has no bars\n{case}"
        assert all(event.bar_time >= start for event in result.events), f"an event is too early\n{case}"
        expected = _within(full, start)
        for name, found in _within(result, start).items():
            difference = f"{name} on bars {first} to {stop}:\n{found}\nbut in the full run:\n{expected[name]}"
            assert found == expected[name], f"{difference}\n{case}"
        results.append(result)
    return results


def _within(result: onbar.Result, start: int) -> dict[str, Any]:
    """What the result says of the bars from `start` on, with indexes counted from there."""
    first = int(np.searchsorted(result.market.time, start))
    view: dict[str, Any] = {
        "status": result.status,
        "bars": result.market.time[first:].tolist(),
        "accum": result.accum,
        "events": [
            replace(event, bar_index=event.bar_index - first)
            for event in result.events
            if event.bar_time >= start
        ],
        "failures": [
            (each.path, each.line, each.message, each.bar_time, each.count) for each in result.failures
        ],
    }
    for id, output in result.outputs.items():
        if "items" in output:
            items = output["items"]
            view[f"the items of {id}"] = [item for item in items if "rows" in item or _reaches(item, start)]
            continue
        for name in OUTPUT_KINDS[output["kind"]].columns:
            view[f"the {name} of {id}"] = [repr(value) for value in output[name][first:].tolist()]
        view[f"the colors of {id}"] = list(output.get("colors", [None] * result.bars)[first:])
    return view


def _reaches(item: dict[str, Any], start: int) -> bool:
    if "ended_at" in item:
        return item["ended_at"] is None or item["ended_at"] >= start
    return any(point.get("time", start) >= start for point in (item.get("from", item), item.get("to", item)))

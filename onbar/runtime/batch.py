"""A run over bars that are all there: whole, or in parts for one too long to keep."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.manifest import Manifest
from onbar.core.output_kinds import OUTPUT_KINDS
from onbar.market import Bars
from onbar.runtime.execution import Execution, Progress
from onbar.runtime.result import Failure, Log, Result
from onbar.runtime.window import Window

NEVER_EMITTED = "was never emitted; onbar explain, or explain_bar, shows the condition that turns bars away"


def run_in_parts(
    execution: Execution,
    bars: Bars,
    window: Window,
    started: float,
    progress: Progress | None,
    *,
    whole: bool,
) -> Iterator[Result]:
    """One part for each slice, and a last one with the state and the warnings; or, if `whole`, only that."""
    selection = window.select(bars, execution.warmup)
    chosen, earlier, warmup_bars = selection.bars, selection.earlier, selection.warmup_bars
    execution.start(bars, selection.last_skipped)
    emits: Counter[str] = Counter()
    cut_at = earlier
    for done in execution.advance(chosen, warmup_bars, earlier):
        if progress:
            progress(done, len(chosen))
        if not whole and not execution.is_stopped and earlier < done < len(chosen):
            part = execution.cut(chosen[cut_at:], started, with_state=False, is_over=False)
            emits.update(part.emits_by_event)
            cut_at, started = done, time.monotonic()
            yield _count_from(earlier, part)
    result = execution.cut(chosen[cut_at:], started)
    emits.update(result.emits_by_event)
    result.dropped_by_event = dict(execution.warmup_emits())
    result.warnings[:0] = [*bars.warnings, *selection.notices]
    if result.status == "ok" and result.manifest and earlier + warmup_bars < len(chosen):
        before = "before the window" if earlier else "during the warm-up"
        result.warnings += _explain_silence(result, result.manifest, emits, execution.warmup_emits(), before)
    yield _count_from(earlier, result)


def _count_from(earlier: int, result: Result) -> Result:
    """Engines count from the first bar that they processed, and logs and failures from the result's."""
    if not earlier:
        return result
    rows: list[Log | Failure] = [*result.logs, *result.failures]
    for row in rows:
        if row.bar_index is not None:
            row.bar_index = row.bar_index - earlier if row.bar_index >= earlier else None
    if any(each.bar_index is None and each.bar_time is not None for each in result.failures):
        message = (
            f"the run failed on the {earlier:,} earlier bars that build up its state, as a full run would; "
            'fix the failure, or leave those bars out with --warmup declared (warmup="declared")'
        )
        result.warnings.append(Notice("failed_before_window", message))
    return result


def _explain_silence(
    result: Result, manifest: Manifest, emits: Counter[str], warmup_emits: dict[str, int], before: str
) -> Iterator[Notice]:
    if not manifest.events and not manifest.outputs:
        repair = "add events.declare or outputs.declare"
        yield Notice("nothing_declared", f"the definition declares no event and no output; {repair}")
    for id, event in manifest.events.items():
        if emits[id]:
            continue
        why = (
            f"was emitted only {before} ({warmup_emits[id]:,} times), which is left out"
            if warmup_emits[id]
            else NEVER_EMITTED
        )
        yield Notice("emit_never_reached", f'{event.site.path}:{event.site.line}: the event "{id}" {why}')
    if not manifest.events and result.outputs and not any(map(_shows_something, result.outputs.values())):
        message = "nothing was drawn: there may be too few bars for its periods, or its conditions never held"
        yield Notice("nothing_drawn", message)


def _shows_something(output: dict[str, Any]) -> bool:
    if "items" in output:
        return bool(output["items"])
    if columns := OUTPUT_KINDS[output["kind"]].columns:
        return not np.isnan(output[columns[0]]).all()
    # A fill shows only where its lines do.
    return output["kind"] != "fill" and bool(output["colors"].codes.any())

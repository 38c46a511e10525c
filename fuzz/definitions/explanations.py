"""The properties of explanations: watching a run changes nothing, and what it tells agrees with the run."""

import json
from collections import Counter
from random import Random

import onbar
from fuzz.definitions.generator import Case


def check_explanations(runtime: onbar.Runtime, case: Case, full: onbar.Result) -> Counter[str]:
    """Raises AssertionError where an explanation disagrees with the full run. Counts the outcomes it saw."""
    seen = Counter[str]()
    if full.bars < len(case.bars) or any(failure.kind != "script" for failure in full.failures):
        return seen
    funnel = runtime.explain(case.files, case.bars, resolver=case.resolver, others=case.others)
    if any(failure.kind != "script" for failure in funnel.failures):
        return seen
    assert funnel.bars == full.bars - full.warmup_bars, "the funnel counted other bars"
    random = Random(case.seed)
    chosen = [random.randrange(full.bars)]
    chosen += [event.bar_index for event in random.sample(full.events, min(1, len(full.events)))]
    for each in funnel.funnel:
        emitted, suppressed = full.emits_by_event[each.event], full.suppressed_by_event[each.event]
        assert (each.emitted, each.suppressed) == (emitted, suppressed), f"the funnel of {each.event} differs"
        # Steps count bars, and one bar may emit or be suppressed several times.
        bars = {event.bar_time for event in full.events if event.event == each.event}
        least, most = max(len(bars), min(suppressed, 1)), len(bars) + suppressed
        assert least <= each.steps[-1].passed <= most, f"the last step of {each.event} is {each.steps[-1]}"
        assert not bars & {miss.bar_time for miss in each.near_misses}, "a near miss emitted"
        chosen += [int(case.bars.time.searchsorted(miss.bar_time)) for miss in each.near_misses[:1]]
    for index in chosen[:3]:
        seen.update(_check_bar(runtime, case, full, index))
    return seen


def _check_bar(runtime: onbar.Runtime, case: Case, full: onbar.Result, index: int) -> list[str]:
    found = runtime.explain(
        case.files, case.bars, at=int(case.bars.time[index]), resolver=case.resolver, others=case.others
    )
    json.dumps(found.to_dict(), allow_nan=False)
    assert "crash" not in {failure.kind for failure in found.failures}, found.failures
    if any(failure.kind != "script" for failure in found.failures):
        return []
    assert found.is_warmup == (index < full.warmup_bars), f"on bar {index}, the warm-up differs"
    if not full.logs_dropped:
        assert found.logs == [log for log in full.logs if log.bar_index == index], (
            f"bar {index}'s logs differ"
        )
    has_failed = any(failure.bar_index == index for failure in full.failures)
    assert has_failed <= bool(found.failures) <= bool(full.failures), f"bar {index}'s failures differ"
    for each in found.events:
        emits = [event for event in full.events if (event.bar_index, event.event) == (index, each.event)]
        assert (each.outcome == "emitted") == bool(emits), f"on bar {index}, {each.event} is {each.outcome}"
        assert each.outcome != "emitted" or each.emits == emits[: len(each.emits)], "its emits differ"
        assert each.outcome != "suppressed" or full.suppressed_by_event[each.event], "none was suppressed"
        assert each.blocked_by is None or each.blocked_by in found.conditions, "its blocker did not run"
    return [each.outcome for each in found.events]

"""Completes the warning emit_never_reached with the condition that no bar passed."""

from onbar.core.diagnostics import Notice
from onbar.runtime.batch import NEVER_EMITTED
from onbar.runtime.explaining.records import EventFunnel, Funnel, Step
from onbar.runtime.explaining.tally import emit_source

_MOST_NAMED = 3


def is_unexplained(warning: Notice) -> bool:
    return warning.code == "emit_never_reached" and warning.message.endswith(NEVER_EMITTED)


def with_cause(warning: Notice, funnel: Funnel) -> Notice:
    head = warning.message.removesuffix(NEVER_EMITTED)
    event = next((each for each in funnel.funnel if head.endswith(f'the event "{each.event}" ')), None)
    if (
        event is None
        or not is_unexplained(warning)
        or funnel.status != "ok"
        or not (cause := _cause(event, funnel))
    ):
        return warning
    return Notice(warning.code, f"{head}was never emitted: {cause}")


def _cause(event: EventFunnel, funnel: Funnel) -> str | None:
    conditions = [step for step in event.steps if step.source != emit_source(event.event)]
    dead_ends = [_dead_end(step) for step in conditions if step.reached and not step.passed]
    if dead_ends:
        return "; ".join(dead_ends[:_MOST_NAMED])
    is_cut = any(warning.code == "explanation_cut" for warning in funnel.warnings)
    if not conditions and not event.steps[-1].reached and not is_cut:
        return f"found no {emit_source(event.event)} that onBar reaches; add one"
    return None


def _dead_end(step: Step) -> str:
    is_loop = step.source.startswith(("for (", "for(")) or step.source.endswith("forEach(…)")
    result = "was true" if not step.needs else "had no items" if is_loop else "was false"
    bars = f"all {step.reached:,} bars" if step.reached > 1 else "the one bar"
    return f"`{step.source}` ({step.path}:{step.line}) {result} on {bars} that reached it"

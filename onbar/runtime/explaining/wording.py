"""Explanations as plain lines, for a terminal or a tool's answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from onbar.runtime.explaining.records import Condition, EventOutcome, Explanation, Funnel, Value

Clock = Callable[[int], str]
"""Names a bar, given its opening time."""

_WIDEST_SOURCE = 64
_OUTCOMES = {
    "emitted": "was emitted",
    "suppressed": "was suppressed by oncePer",
    "warmup": "was reached in the warm-up, whose events are left out",
    "not_reached": "was not emitted",
    "failed": "was not emitted, as the bar failed",
}


def outcome_lines(explanation: Explanation, clock: Clock) -> Iterator[str]:
    """For each event, what became of it and the conditions on its way."""
    for event in explanation.events:
        yield f"{clock(explanation.bar_time)}  {event.event} {_OUTCOMES[event.outcome]}{_detail(event)}"
        yield from condition_lines(event.decided_by)
        if event.outcome == "not_reached" and event.blocked_by is None:
            yield "  no condition on the way to an emit of it turned this bar away"


def _detail(event: EventOutcome) -> str:
    if event.once_per and event.outcome == "suppressed":
        return f": it was emitted before with the same {' and '.join(event.once_per)}"
    return f": {event.emits[0].label}" if event.emits else ""


def condition_lines(conditions: Sequence[Condition]) -> Iterator[str]:
    return _aligned(
        (
            f"{each.path}:{each.line}",
            each.source,
            str(each.result).lower(),
            values_text(each.values),
        )
        for each in conditions
    )


def values_text(values: Iterable[Value]) -> str:
    return ", ".join(map(_value, values))


def _value(value: Value) -> str:
    return f"{value.source} {f'{value.value:.10g}' if isinstance(value.value, float) else value.text}"


def funnel_lines(funnel: Funnel, clock: Clock) -> Iterator[str]:
    for event in funnel.funnel:
        suppressed = f", {event.suppressed:,} suppressed" if event.suppressed else ""
        yield f"{event.event}: {event.emitted:,} emitted{suppressed}, in {funnel.bars:,} bars"
        width = len(f"{funnel.bars:,}")
        yield from _aligned(
            (
                f"{step.path}:{step.line}",
                step.source if step.needs else f"unless {step.source}",
                f"{step.passed:{width},} of {step.reached:{width},} passed",
            )
            for step in event.steps
        )
        if event.near_misses:
            yield "  near misses, the latest first:"
            rows = (
                (clock(each.bar_time), f"{each.path}:{each.line}", each.source) for each in event.near_misses
            )
            yield from (f"  {line}" for line in _aligned(rows))


def _aligned(given: Iterable[tuple[str, ...]]) -> Iterator[str]:
    rows = list(given)
    widths = [min(max(map(len, column)), _WIDEST_SOURCE) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()

"""An indicator declares or emits an event.

An indicator only computes outputs for others to read. Write `meta({ kind: "flow" })`, or move the events
to a flow that reads this indicator through `indicators.use`.
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding

_REPAIR = 'write meta({ kind: "flow" }), or remove the event'


def check(code: Code) -> Iterator[Finding]:
    if code.kind != "indicator":
        return
    declarations = code.dataflow.calls("events.declare")
    for call in declarations:
        yield Finding(call.node, 'kind "indicator" may not declare events', _REPAIR, call.node)
    for call in code.dataflow.calls("ctx.emit"):
        # The emit of an event reported above is the same mistake.
        is_stray = any(id not in code.events.details for id, _ in code.ids_given(call.argument(0)))
        if not declarations or (is_stray and code.events.is_complete):
            yield Finding(call.node, 'kind "indicator" may not emit events', _REPAIR)

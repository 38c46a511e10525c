"""`ctx.emit` names an event that is not declared.

Correct the id, or declare it with `events.declare` at the top level. An id that a caller passes to a
helper is reported in that call.

```js
events.declare({ id: "or_break" });
ctx.emit("or_brake", { label: "OR break" }); // did you mean "or_break"?
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding, repair_name
from onbar.linker.problems import quoted

_USAGE = 'write ctx.emit("id", { label: "…" })'


def check(code: Code) -> Iterator[Finding]:
    calls = code.dataflow.calls("ctx.emit")
    if not calls or code.kind == "indicator":
        return
    declared = code.events.details
    for call in calls:
        given = call.argument(0)
        is_not_text = given and given.type == "Literal" and not isinstance(given.value, str)
        if is_not_text or (given.type == "ObjectExpression" if given else not call.has_more):
            yield Finding(given or call.node, "the first argument of ctx.emit must be an event's id", _USAGE)
        if missing := code.missing_id(given):
            yield missing
        for id, origin in code.ids_given(given) if code.events.is_complete else ():
            # An uncertain origin may have mixed up the tables of events and of outputs.
            if id not in declared and (origin.is_certain or id not in code.outputs.details):
                declare = f"add events.declare({{ id: {quoted(id)} }}) at the top level"
                repair = repair_name(id, declared, "events", declare)
                yield Finding(
                    origin.report_at, f"the event {quoted(id)} is not declared", repair, subject_id=id
                )

"""An hline or a range has no `mode`, or lacks what its mode needs.

The mode says when an item ends. `extend`, `replace` and `invalidateOnTouch` need nothing more. `fixed`
needs `bars`; `invalidateOnEvent` needs `eventIds`, each a declared event; `invalidateOnCustomFunction`
needs `invalidateWhen(ctx, item)`, which may not emit or draw.

```js
outputs.declare({ id: "zones", kind: "range", mode: "fixed" }); // add bars: 20
```
"""

from collections.abc import Iterator
from typing import get_args

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.declared import Declaration
from onbar.checks.finding import Finding, repair_name
from onbar.core.manifest import Mode
from onbar.core.output_kinds import ITEM_KINDS
from onbar.linker.problems import listing, quoted

_MODES: tuple[str, ...] = get_args(Mode)
_NEEDS = {
    "fixed": ("bars", "bars: 20"),
    "invalidateOnEvent": ("eventIds", 'eventIds: ["an_event_id"]'),
    "invalidateOnCustomFunction": ("invalidateWhen", "invalidateWhen: (ctx, item) => ctx.close < item.price"),
}


def check(code: Code) -> Iterator[Finding]:
    for output in code.declarations("outputs.declare"):
        kind = code.origins.text(output.fields.value("kind"))
        for finding in _check_mode(code, output, kind) if kind in ITEM_KINDS else ():
            yield finding._replace(declaration=output.call.node)
    tests = code.dataflow.graph.callbacks.get("invalidateWhen")
    in_tests = code.reachability.calls_from(tests) if tests else set()
    for call in code.effects:
        if call.node in in_tests:
            repair = "only return true or false there; in onBar, read ctx.outputs.lifecycle(…).ended"
            yield Finding(call.node, f"{call.path} cannot be called while invalidateWhen runs", repair)


def _check_mode(code: Code, output: Declaration, kind: str | None) -> Iterator[Finding]:
    fields, origins = output.fields, code.origins
    subject = f"the {kind} {quoted(output.id)}" if output.id else f"this {kind}"
    if fields.names is not None and "mode" not in fields.names:
        yield Finding(fields.node, f"{subject} has no mode", f"add mode: one of {listing(_MODES)}")
    mode = origins.text(fields.value("mode"))
    if mode is None:
        return
    place = fields.entries["mode"].value
    if mode not in _MODES:
        repair = repair_name(mode, _MODES, "modes", "choose another")
        yield Finding(place, f"{subject} has the unknown mode {quoted(mode)}", repair)
    if mode not in _NEEDS:
        return
    option, example = _NEEDS[mode]
    items = origins.items(fields.value(option)) if option == "eventIds" else None
    if items == [] or (fields.names is not None and option not in fields.names):
        repair = f"add {example.replace('item.price', 'item.bottom') if kind == 'range' else example}"
        yield Finding(place, f'{subject} has the mode "{mode}", which needs {option}', repair)
    for item in items if items and code.events.is_complete else ():
        id = origins.text(item)
        if id is not None and id not in code.events.details:
            repair = repair_name(id, code.events.details, "events", "declare it with events.declare")
            yield Finding(item, f"eventIds names {quoted(id)}, which is not a declared event", repair)

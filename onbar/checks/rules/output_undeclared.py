"""A drawing call names an output that is not declared, or is declared as another kind.

`ctx.outputs.line` needs `outputs.declare({ id, kind: "line" })`, and so on for each kind. `end` and
`lifecycle` need an hline or a range, and `remove` one of those, a marker or a segment. Each key of an
object that `onBar` returns needs a line or a histogram.

```js
outputs.declare({ id: "or_high", kind: "hline", mode: "extend" });
ctx.outputs.line("or_high", price); // it is an hline: call ctx.outputs.hline
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.dataflow import returned_value
from onbar.checks.finding import Finding, repair_name
from onbar.core.output_kinds import ITEM_KINDS, OUTPUT_KINDS, REMOVABLE_KINDS, SERIES_KINDS
from onbar.linker.estree import Node
from onbar.linker.problems import quoted

_KINDS_TAKEN = {**{kind: (kind,) for kind in OUTPUT_KINDS}, "end": ITEM_KINDS, "remove": REMOVABLE_KINDS}


def check(code: Code) -> Iterator[Finding]:
    dataflow = code.dataflow
    for method, kinds in _KINDS_TAKEN.items():
        for call in dataflow.calls(f"ctx.outputs.{method}"):
            # A callee that is one of several kinds may be chosen together with its id.
            fitting = kinds if len(dataflow.paths(call.node.callee)) < 2 else tuple(OUTPUT_KINDS)
            yield from _check_use(code, call.argument(0), f"ctx.outputs.{method}", fitting)
    for call in dataflow.calls("ctx.outputs.lifecycle"):
        for options in code.origins.objects(call.argument(0)):
            yield from _check_use(code, options.value("outputId"), "ctx.outputs.lifecycle", ITEM_KINDS)
    for result in (result for function in dataflow.on_bar for result in dataflow.returns.get(function, ())):
        for values in code.origins.objects(returned_value(result)):
            for id, entry in values.entries.items():
                yield from _check_id(code, id, entry, "a value that onBar returns", SERIES_KINDS)


def _check_use(code: Code, use: Node | None, user: str, kinds: tuple[str, ...]) -> Iterator[Finding]:
    if missing := code.missing_id(use):
        yield missing
    for id, origin in code.ids_given(use):
        # A helper may choose its call by another argument, as in draw(ctx, "line", id).
        is_chosen = use and any(b.kind == "param" for b in origin.through) and code.conditions.guards(use)
        is_fitting = code.outputs.details.get(id) in OUTPUT_KINDS and (is_chosen or not origin.is_certain)
        if not is_fitting and (origin.is_certain or id not in code.events.details):
            yield from _check_id(code, id, origin.report_at, user, kinds)


def _check_id(code: Code, id: str, place: Node, user: str, kinds: tuple[str, ...]) -> Iterator[Finding]:
    declared = code.outputs.details
    kind = declared.get(id)
    if id not in declared and code.outputs.is_complete:
        mode = ', mode: "extend"' * (kinds[0] in ITEM_KINDS) + ", between: [lineId, lineId]" * (
            kinds[0] == "fill"
        )
        declare = f'add outputs.declare({{ id: {quoted(id)}, kind: "{kinds[0]}"{mode} }}) at the top level'
        repair = repair_name(id, declared, "outputs", declare)
        yield Finding(place, f"the output {quoted(id)} is not declared", repair, subject_id=id)
    elif kind in OUTPUT_KINDS and kind not in kinds:
        wanted = " or ".join(f'"{name}"' for name in kinds)
        message = f'the output {quoted(id)} is declared as kind "{kind}", but {user} needs {wanted}'
        repair = f"use ctx.outputs.{kind}, or change the declaration's kind"
        if user.endswith(".end") and kind in REMOVABLE_KINDS:
            repair = f"use ctx.outputs.remove to delete a {kind}"
        yield Finding(place, message, repair, subject_id=id)

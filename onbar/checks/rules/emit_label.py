"""An emit has no label, or a blank one.

The label is what a trader sees on the chart and in the list of events.

```js
ctx.emit("or_break", { payload }); // add label: "OR break"
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.calls import Call
from onbar.checks.analysis.code import Code
from onbar.checks.analysis.syntax import is_undefined
from onbar.checks.finding import Finding
from onbar.linker.estree import Node
from onbar.linker.problems import nearest, quoted

_OPTIONS = ("subtitle", "payload", "price", "start")
_REPAIR = 'say what happened in a few words, as in { label: "Range break" }'


def check(code: Code) -> Iterator[Finding]:
    for call in code.dataflow.calls("ctx.emit"):
        id, options = call.argument(0), call.argument(1)
        if options:
            yield from _check_options(code, call, options)
        # A call whose id is not even a string is emit-undeclared's.
        elif id and id.type != "ObjectExpression" and not call.has_more:
            yield Finding(call.node, "this emit has no label", f"add a second argument: {_REPAIR}")


def _check_options(code: Code, call: Call, options: Node) -> Iterator[Finding]:
    for origin in code.origins.of(options):
        node = origin.node
        if node is None or not origin.is_certain or code.tests_of(origin, options):
            continue
        if node.type in ("Literal", "TemplateLiteral") or is_undefined(node):
            message = "this emit has no label: its second argument must be an object"
            yield Finding(origin.report_at, message, 'write { label: "…" }')
        fields = code.origins.fields(node)
        if fields and (label := fields.value("label")):
            yield from _check_label(code, label)
        elif fields and fields.names is not None and "label" not in fields.names:
            strays = [name for name in fields.entries if name not in _OPTIONS]
            meant = next((name for name in strays[:20] if nearest(name, ["label"])), None)
            if meant:
                yield Finding(
                    fields.entries[meant],
                    f"this emit has {quoted(meant)} but no label",
                    'did you mean "label"?',
                )
            else:
                place = call.node if code.is_within(origin.report_at, call.node) else origin.report_at
                yield Finding(place, "this emit has no label", _REPAIR)


def _check_label(code: Code, label: Node) -> Iterator[Finding]:
    for origin in code.origins.texts(label):
        node = origin.node
        if node is None or not origin.is_certain:
            continue
        if origin.text is not None:
            fault = None if origin.text.strip() else "is blank"
        else:
            fault = "must be a string" if node.type == "Literal" or is_undefined(node) else None
        if fault and not code.tests_of(origin, label):
            yield Finding(origin.report_at, f"this emit's label {fault}", _REPAIR)

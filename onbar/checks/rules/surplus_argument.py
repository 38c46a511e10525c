"""A function of the language is given more arguments than it takes.

JavaScript drops them without a word, so whatever they ask for does not happen.

```js
ctx.ta.ema(20, { source: "high" }, { ago: 1 }); // write { source: "high", ago: 1 }
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.language import member_at
from onbar.checks.analysis.syntax import is_undefined
from onbar.checks.finding import Finding


def check(code: Code) -> Iterator[Finding]:
    calls = [call for by_node in code.dataflow.graph.known.values() for call in by_node.values()]
    # A callee that is one of several functions is given what the longest of them takes.
    fitting = {call.node for call in calls if code.dataflow.graph.callees.get(call.node)}
    surplus = {}
    for call in calls:
        member = member_at(call.path)
        if member is None or member.parameters is None:
            continue
        extra = [node for node in call.arguments[len(member.parameters) :] if not is_undefined(node)]
        if not extra or any(name.startswith("...") for name in member.parameters):
            fitting.add(call.node)
            continue
        name, most = code.brief(call.node.callee), len(member.parameters)
        if len(name) > len(call.path) or call.arguments[0] is not call.node.arguments[0]:
            name = call.path
        takes = f"{most or 'no'} argument{'s' * (most != 1)}"
        message = f"{name} takes {takes}, so this one is ignored"
        surplus[call.node] = Finding(extra[0], message, f"write {name}({', '.join(member.parameters)})")
    yield from (finding for node, finding in surplus.items() if node not in fitting)

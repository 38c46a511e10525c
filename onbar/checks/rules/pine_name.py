"""The code uses a name from Pine Script that nothing declares.

`na`, `nz`, `plot`, `close[1]`, `ta.crossover` with no `ctx` and their like throw when they are reached.
The repair names what to write instead, and [Coming from Pine](pine.md) has them side by side. A variable or
function of your own may have any of these names.

```js
if (close > close[1]) plot(close); // write ctx.close, ctx.bar(1).close and ctx.outputs.line(id, value)
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.syntax import is_operator, key_name
from onbar.checks.finding import Finding
from onbar.core.pine_names import RENAMED_TA, pine_repair
from onbar.linker.estree import is_written


def check(code: Code) -> Iterator[Finding]:
    for module in code.subject.linked.modules.values():
        for name, references in module.scopes.globals.items():
            # Code that tests for a name may never reach it, and one that is assigned only lacks its `let`.
            if any(is_operator(node.parent, "typeof") or is_written(node) for node in references):
                continue
            for node in references:
                code.budget.spend()
                if repair := pine_repair(module.text, node.start):
                    yield Finding(node, f'"{name}" is not defined', repair)
    for node in code.dataflow.nodes("MemberExpression"):
        name = key_name(node)
        if name in RENAMED_TA and any(path.endswith(".ta") for path in code.dataflow.paths(node.object)):
            message = f'{code.brief(node.object)} has no member "{name}"'
            yield Finding(node.property, message, RENAMED_TA[name])

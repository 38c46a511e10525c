"""A series itself is tested, and not its value.

A series is an object, so it counts as true on every bar, and is never equal to a number. Read its `.value`,
which is 1 or 0 where `compute` returns a boolean.

```js
const isUp = series.declare({ id: "isUp", compute: (ctx) => ctx.close > ctx.open });
if (isUp) ctx.emit("up", { label: "Up" }); // write isUp.value
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.language import member_at
from onbar.checks.analysis.syntax import is_operator
from onbar.checks.finding import Finding
from onbar.linker.estree import Node


def check(code: Code) -> Iterator[Finding]:
    for node in code.dataflow.nodes("Identifier", "MemberExpression"):
        if _is_tested(node) and _is_always_a_series(code, node):
            name = code.brief(node)
            message = f"{name} is a series, so this test gives the same on every bar"
            yield Finding(node, message, f"write {name}.value")


def _is_tested(node: Node) -> bool:
    user = node.parent
    if is_operator(user, "===", "!=="):
        return any(side.type == "Literal" and isinstance(side.value, int | float) for side in user.children())
    if is_operator(user, "&&", "||"):
        return node is user.left or _is_tested(user)
    return is_operator(user, "!") or getattr(user, "test", None) is node


def _is_always_a_series(code: Code, node: Node) -> bool:
    """A variable that may also be null, or a parameter that may be left out, is tested with good reason."""
    return _is_series(code, node) and all(
        origin.node
        and origin.node.type == "CallExpression"
        and origin.is_certain
        and _is_series(code, origin.node)
        and all(binding.kind in ("const", "import") for binding in origin.through)
        for origin in code.origins.of(node)
    )


def _is_series(code: Code, node: Node) -> bool:
    return any(member and member.type == "Series" for member in map(member_at, code.dataflow.paths(node)))

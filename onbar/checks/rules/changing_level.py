"""A cross is given a number that changes from bar to bar.

A cross compares two bars, and a number has no past, so this bar's would stand for both. Pass a series, or the
name of a price. A number that stays the same, such as 70 or a param, is fine.

```js
ctx.ta.crossover("close", ctx.ta.ema(20)); // declare a series that computes ctx.ta.ema(20), and pass that
```
"""

import re
from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.syntax import is_operator
from onbar.checks.finding import Finding
from onbar.linker.estree import Node

_CROSS = re.compile(r".*\.ta\.cross(?:over|under)?")
_PRICE = re.compile(r"(?:ctx|htf)\.(open|high|low|close|volume)")
_CHANGING = re.compile(
    r".*\.(?:open|high|low|close|volume|value|(?:ago|value|update)\(\))|.*\.ta\.\w+\(\)(?:\.\w+)?"
)
_MAX_DEPTH = 4


def check(code: Code) -> Iterator[Finding]:
    for call in code.dataflow.calls(*filter(_CROSS.fullmatch, list(code.dataflow.graph.known))):
        given = call.argument(1)
        if given and _changes(code, given, 0):
            message = (
                f"{code.brief(given)} is a number that changes, so its value on the bar before is unknown"
            )
            yield Finding(given, message, _repair(code, given))


def _changes(code: Code, use: Node, depth: int) -> bool:
    """Whether it is worked out anew from the market on each bar. A kept value may well be set only once."""
    origins = code.origins.of(use) if depth < _MAX_DEPTH else []
    if len(origins) != 1 or (node := origins[0].node) is None or not origins[0].is_certain:
        return False
    if node.function is None or any(each.kind not in ("const", "param") for each in origins[0].through):
        return False
    if is_operator(node, "+", "-", "*", "/"):
        return any(_changes(code, operand, depth + 1) for operand in node.children())
    paths = code.dataflow.paths(node)
    return bool(paths) and all(
        _CHANGING.fullmatch(path) and not path.startswith(("ctx.accum", "ctx.params")) for path in paths
    )


def _repair(code: Code, given: Node) -> str:
    for path in code.dataflow.paths(given):
        if price := _PRICE.fullmatch(path):
            return f'pass its name, "{price[1]}"'
        if path in ("series.declare().value", "columns.use().value") and given.type == "MemberExpression":
            return f"pass the series itself, {code.brief(given.object)}"
    value = code.brief(given) if given.type == "CallExpression" else "…"
    declared = f'const level = series.declare({{ id: "level", compute: (ctx) => {value} }})'
    return f"declare it at the top level, {declared}, and pass level"

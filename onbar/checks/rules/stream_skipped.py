"""A stream is updated inside a condition that `&&` or `||` may cut short.

Where the left side settles the condition, `update` is not called, so the stream averages only some of the
bars. Update it first, and compare the result. Better, declare the value as a series, which misses no bar, and
pass that to `ctx.ta`. A stream that is fed once a period or a session is left alone.

```js
if (ctx.close > trend && smooth.update(rsi) < 45) buy(ctx); // first: const value = smooth.update(rsi)
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.inputs import inputs
from onbar.checks.analysis.syntax import ORDERING, is_operator
from onbar.checks.finding import Finding
from onbar.linker.estree import FUNCTIONS, Node

_MARKET = (
    "ctx.open",
    "ctx.high",
    "ctx.low",
    "ctx.close",
    "ctx.volume",
    "ctx.ta.",
    "ctx.bar()",
    "streams.",
    "series.",
)
_PERIOD_EDGES = (".closedThisBar", ".isFirstBar", ".isLastBar")


def check(code: Code) -> Iterator[Finding]:
    for updates in code.stream_updates.values():
        # A second call may feed the stream on the other bars.
        if len(updates) == 1 and _may_be_cut_short(code, updates[0]):
            message = f"{code.brief(updates[0].callee)} is skipped on bars where an earlier test decides"
            repair = (
                f"call it on every bar, before the condition: const value = {code.brief(updates[0])}; "
                "or pass ctx.ta a series from series.declare, which misses no bar"
            )
            yield Finding(updates[0], message, repair)


def _may_be_cut_short(code: Code, update: Node) -> bool:
    # `isPivot && stream.update(x)` on its own is an `if`, written on purpose.
    if update.parent.type in ("LogicalExpression", "ExpressionStatement"):
        return False
    node, earlier = update, []
    while node.parent.type.endswith("Expression") and node.parent.type not in FUNCTIONS:
        code.budget.spend()
        if is_operator(node.parent, "&&", "||") and node is node.parent.right:
            earlier.append(node.parent.left)
        node = node.parent
    sources = inputs(code.dataflow, earlier)
    if any(path.endswith(_PERIOD_EDGES) for source in sources for path in code.dataflow.paths(source)):
        return False
    comparisons = [source for source in sources if is_operator(source, *ORDERING)]
    paths = (path for source in inputs(code.dataflow, comparisons) for path in code.dataflow.paths(source))
    return any(path.startswith(_MARKET) for path in paths)

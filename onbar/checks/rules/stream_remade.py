"""A stream is made anew on every bar.

A new stream has seen nothing, so with one value it stays NaN, and no condition on it is ever true. Declare
the value as a series and pass that to `ctx.ta`, or make the stream once, at the top level. A stream that is
made on demand and kept, made again for each session, or filled in a loop is left alone.

```js
export function onBar(ctx) {
  const smooth = streams.ema(9).update(ctx.ta.rsi(14)); // ctx.ta.ema(9, { source: rsi }), of a series
}
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.calls import ITERATING, Call
from onbar.checks.analysis.code import Code
from onbar.checks.analysis.conditions import CallChain
from onbar.checks.analysis.language import member_at
from onbar.checks.analysis.syntax import is_operator, method_name
from onbar.checks.finding import Finding
from onbar.linker.estree import LOOPS, Node


def check(code: Code) -> Iterator[Finding]:
    dataflow = code.dataflow
    callbacks = dataflow.graph.callbacks
    each_bar = {*dataflow.on_bar, *callbacks.get("onBar", ()), *callbacks.get("compute", ())}
    for path in [path for path in dataflow.graph.known if path.startswith("streams.") and "(" not in path]:
        for made in dataflow.calls(path) if member_at(path) else ():
            own = code.stream_updates.get(made.node, [])
            call_chains = [
                r for r in code.conditions.call_chains(made.node) if r.calls[-1].function in each_bar
            ]
            for chain in call_chains if own and not _has_enough_updates(code, made, own) else ():
                is_remade = _is_local(code, made.node, own) or _is_unconditional(code, chain)
                if is_remade and not any(_is_repeated(code, update, chain) for update in own):
                    message = f"{path} makes a new stream on every bar, so it never has enough values"
                    repair = (
                        "declare the value as x with series.declare, and call "
                        f"ctx.ta.{path.partition('.')[2]}(…, {{ source: x }}); "
                        "or make the stream once, at the top level"
                    )
                    yield Finding(made.node, message, repair)
                    break


def _has_enough_updates(code: Code, made: Call, updates: list[Node]) -> bool:
    period = code.origins.number(made.argument(0))
    return period is not None and period <= len(updates)


def _is_local(code: Code, made: Node, updates: list[Node]) -> bool:
    """Whether nothing but the function that makes the stream can hold it."""
    parent = made.parent
    if parent.type == "MemberExpression":
        return True
    binding = parent.id.binding if parent.type == "VariableDeclarator" else None
    if binding is None:
        return False
    code.budget.spend(len(binding.references))
    return all(
        use.function is made.function and use.parent.type == "MemberExpression" for use in binding.references
    ) and all(update.function is made.function for update in updates)


def _is_unconditional(code: Code, chain: CallChain) -> bool:
    for call in chain.calls:
        for node in call.ancestors():
            code.budget.spend()
            if is_operator(node, "??=", "||=") or node.type in ("AssignmentPattern", "CatchClause"):
                return False
    return not chain.guards


def _is_repeated(code: Code, update: Node, making: CallChain) -> bool:
    """Whether the update may run many times for one stream, in a loop that the stream is made outside of."""
    for call in {call for chain in code.conditions.call_chains(update) for call in chain.calls}:
        for node in call.ancestors():
            code.budget.spend()
            is_loop = node.type in LOOPS or method_name(node) in (*ITERATING, "reduce", "reduceRight", "from")
            if is_loop and not any(code.is_within(made, node) for made in making.calls):
                return True
        # The function is called by something that lint does not follow, or calls itself.
        function = call.function
        callers = code.dataflow.graph.callers.get(function, {}) if function else {}
        if method_name(call) in ITERATING and call not in making.calls:
            return True
        if any(caller.function is function for caller in callers):
            return True
    return False

"""An emit depends only on a higher timeframe, and checks neither `closedThisBar` nor `oncePer`.

A handle, like a series on it, keeps the values of its last closed period until the next one closes, so the
event fires again on every bar in between: twelve times an hour on 5-minute bars. Add `closedThisBar` to the
condition. An emit that also looks at the bar itself, or at the definition's own state, is left alone.

```js
if (hourly.close > hourly.open) ctx.emit("hour_up", { label: "1h up" }); // add hourly.closedThisBar &&
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.calls import Call
from onbar.checks.analysis.code import Code
from onbar.checks.analysis.conditions import CallChain
from onbar.checks.analysis.inputs import inputs
from onbar.checks.finding import Finding
from onbar.linker.estree import Node, is_written
from onbar.linker.problems import clipped

_HANDLE = "timeframes.use()"
_GATES = (f"{_HANDLE}.closedThisBar", f"{_HANDLE}.closedLate")
_STEADY = ("ctx.params", "ctx.symbol", "ctx.timeframe", "ctx.tickSize")
_CHANGING = ("ctx.", "htf.", "indicators.", "imports.", "streams.", "symbols.", "columns.")
_MESSAGE = (
    "this emit depends only on a higher timeframe, so it repeats on every bar until the next period closes"
)


def check(code: Code) -> Iterator[Finding]:
    for call in code.dataflow.calls("ctx.emit") if code.dataflow.calls("timeframes.use") else ():
        if call.node in code.in_handlers:
            continue
        for chain in code.conditions.call_chains(call.node):
            read = _handle_read(code, chain)
            place = _repeating_emit(code, call, chain) if read else None
            if read and place:
                owner = getattr(read, "object", None)
                is_handle = owner and _HANDLE in code.dataflow.paths(owner)
                handle = clipped(getattr(owner, "name", "handle")) if is_handle else "its timeframe's handle"
                repair = f"add {handle}.closedThisBar to its condition, or declare oncePer on the event"
                yield Finding(place, _MESSAGE, repair)


def _repeating_emit(code: Code, call: Call, chain: CallChain) -> Node | None:
    """The emit, or the call of a helper that names the event, where that event has no oncePer."""
    events = code.events.details
    ids = list(code.ids_given(call.argument(0)))
    if not ids:
        code.budget.spend(len(events))
        return call.node if code.events.is_complete and set(events.values()) == {""} else None
    for id, origin in ids:
        place = next((node for node in chain.calls if code.is_within(origin.report_at, node)), None)
        if place and events.get(id) == "":
            return place
    return None


def _handle_read(code: Code, chain: CallChain) -> Node | None:
    """A read of a handle, where nothing else that changes from bar to bar decides the emit."""
    roots = [guard.test for guard in chain.guards]
    if not roots:
        roots = [node for call in chain.calls for given in call.arguments for node in given.walk()]
        code.budget.spend(len(roots))
    reads, on_series = [], []
    for node in inputs(code.dataflow, roots, code.conditions):
        paths = code.dataflow.paths(node)
        if _is_state(code, node) or any(map(_changes_by_bar, paths)):
            return None
        series = [each.call for each in code.dataflow.known(node) if each.path == "series.declare()"]
        if not code.dataflow.graph.timeframe_series.issuperset(series):
            return None
        # A series' timeframe may be another symbol, whose bars may close as often as these.
        if series and not code.dataflow.calls("symbols.use"):
            on_series.append(node)
        owner = node.object if node.type == "MemberExpression" else node.parent.parent
        if (
            node.type == "MemberExpression" or owner.type == "ObjectPattern"
        ) and _HANDLE in code.dataflow.paths(owner):
            reads.append(node)
    return min(
        reads or on_series, key=lambda node: (node.type != "MemberExpression", node.start), default=None
    )


def _changes_by_bar(path: str) -> bool:
    return path.startswith(_GATES) or (path.startswith(_CHANGING) and not path.startswith(_STEADY))


def _is_state(code: Code, node: Node) -> bool:
    """Whether this may remember an earlier bar, and so be a gate of the author's own."""
    if node.type in ("ObjectExpression", "ArrayExpression", "NewExpression"):
        return node.type == "NewExpression" or bool(code.dataflow.heap.assigned_names(node))
    if node.type == "MemberExpression":
        return is_written(node)
    binding = node.binding
    return bool(binding and binding.identifier.function is not node.function and is_written(node))

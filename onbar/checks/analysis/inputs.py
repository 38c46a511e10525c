"""Everything that goes into a value."""

from collections.abc import Iterable

from onbar.checks.analysis.conditions import Conditions
from onbar.checks.analysis.dataflow import DataFlow
from onbar.linker.estree import FUNCTIONS, Node, is_written

_OPERATIONS = frozenset(
    (
        *("BinaryExpression", "UnaryExpression", "TemplateLiteral", "ConditionalExpression", "SpreadElement"),
        *("MemberExpression", "CallExpression", "NewExpression", "AssignmentExpression"),
    )
)


def inputs(dataflow: DataFlow, roots: Iterable[Node], conditions: Conditions | None = None) -> set[Node]:
    """The expressions that the roots are computed from, themselves included.

    With `conditions`, also the tests that decide which assignment or return gives a value.
    """
    heap = dataflow.heap
    pending = [heap.cell(root) for root in roots]
    seen = set(pending)
    while pending:
        cell = pending.pop()
        onward = list(cell.sources)
        if isinstance(cell.key, Node):
            onward += map(heap.cell, _operands(dataflow, cell.key))
            if conditions and (is_written(cell.key) or cell.key.parent.type == "ReturnStatement"):
                onward += (heap.cell(guard.test) for guard in conditions.guards(cell.key))
        dataflow.budget.spend(1 + len(onward))
        for source in onward:
            if source not in seen:
                seen.add(source)
                pending.append(source)
    return {cell.key for cell in seen if isinstance(cell.key, Node)}


def _operands(dataflow: DataFlow, node: Node) -> list[Node]:
    if node.type in FUNCTIONS:
        # A callback's result goes into what `some` or `filter` gives.
        return [getattr(result, "argument", result) or result for result in dataflow.returns.get(node, ())]
    if node.type == "CallExpression" and dataflow.functions(node.callee):
        return []
    return node.children() if node.type in _OPERATIONS else []

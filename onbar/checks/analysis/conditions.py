"""The conditions under which a piece of code runs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from onbar.checks.analysis.dataflow import DataFlow, returned_value
from onbar.checks.analysis.syntax import is_operator, truth
from onbar.linker.estree import FUNCTIONS, LOOPS, Node

_MAX_CALL_CHAINS = 64
_JUMPS = {
    "ReturnStatement": FUNCTIONS,
    "ThrowStatement": FUNCTIONS,
    "ContinueStatement": frozenset(LOOPS),
    "BreakStatement": frozenset((*LOOPS, "SwitchStatement")),
}


class Guard(NamedTuple):
    test: Node
    holds: bool | None
    """The result that the test must have had; None where it affects the code in some other way."""


class CallChain(NamedTuple):
    """One chain of calls that reaches a node, from a function that only the runtime calls."""

    guards: list[Guard]
    calls: tuple[Node, ...]
    """The node itself, then each enclosing call, innermost first."""


class Conditions:
    def __init__(self, dataflow: DataFlow) -> None:
        self._dataflow = dataflow
        self._exits: dict[Node, list[tuple[int, Guard]]] = defaultdict(list)
        """By block: what must be so for code after an offset to run, because of an early exit."""
        for jump in dataflow.nodes(*_JUMPS):
            self._add_exit(jump)

    def guards(self, node: Node) -> list[Guard]:
        """The conditions around a node, within its own function."""
        found: list[Guard] = []
        while node.parent is not node and node.parent.type not in FUNCTIONS:
            exits = self._exits.get(node.parent, ())
            self._dataflow.budget.spend(1 + len(exits))
            found += _own_guards(node)
            found += [guard for offset, guard in exits if offset <= node.start]
            node = node.parent
        return found

    def call_chains(self, node: Node) -> list[CallChain]:
        found: list[CallChain] = []
        pending = [CallChain(self.guards(node), (node,))]
        while pending and len(found) < _MAX_CALL_CHAINS:
            chain = pending.pop()
            function = chain.calls[-1].function
            callers = self._dataflow.graph.callers.get(function, {}) if function else {}
            self._dataflow.budget.spend((1 + len(callers)) * (len(chain.calls) + len(chain.guards)))
            if not callers:
                found.append(chain)
            for call in callers:
                if call not in chain.calls:
                    pending.append(CallChain(chain.guards + self.guards(call), (*chain.calls, call)))
        return found

    def facts(self, guards: Iterable[Guard]) -> list[Guard]:
        """The guards, and all that follows from them through `!`, `&&`, constants and helpers."""
        found = dict.fromkeys(guards)
        pending = list(found)
        while pending:
            self._dataflow.budget.spend()
            test, holds = pending.pop()
            for fact in self._implied(test, holds) if holds is not None else ():
                if fact not in found:
                    found[fact] = None
                    pending.append(fact)
        return list(found)

    def _implied(self, test: Node, holds: bool) -> list[Guard]:
        if is_operator(test, "!"):
            return [Guard(test.argument, not holds)]
        if is_operator(test, "&&", "||"):
            both = holds == (test.operator == "&&")
            return [Guard(test.left, holds), Guard(test.right, holds)] if both else []
        if is_operator(test, "??"):
            return [Guard(test.left, holds)] if truth(test.right) is False else []
        if test.type == "ChainExpression":
            return [Guard(test.expression, holds)]
        if test.type == "Identifier" and test.binding:
            declared = self._dataflow.heap.cell(test.binding)
            sources = self._dataflow.heap.cell(test.binding.identifier).sources
            self._dataflow.budget.spend(len(sources))
            values = [source.key for source in sources if isinstance(source.key, Node)]
            return [Guard(values[0], holds)] if len(values) == 1 and not declared.changes else []
        callees = self._dataflow.graph.callees.get(test, {})
        if len(callees) != 1 or test.type != "CallExpression" or not self._dataflow.functions(test.callee):
            return []
        results = self._dataflow.returns.get(next(iter(callees)), [])
        self._dataflow.budget.spend(len(results))
        fitting = [result for result in results if truth(returned_value(result)) is not (not holds)]
        if len(fitting) != 1:
            return []
        value = returned_value(fitting[0])
        return self.guards(fitting[0]) + ([Guard(value, holds)] if value else [])

    def _add_exit(self, jump: Node) -> None:
        node, tests = jump, list[Guard]()
        while node.parent is not node and node.parent.type not in _JUMPS[jump.type]:
            self._dataflow.budget.spend(1 + len(tests))
            if node.parent.type in ("BlockStatement", "SwitchCase"):
                for test, holds in tests:
                    is_decisive = len(tests) == 1 and holds is not None
                    self._exits[node.parent].append(
                        (node.end, Guard(test, not holds if is_decisive else None))
                    )
            tests += _own_guards(node)
            node = node.parent


def _own_guards(node: Node) -> list[Guard]:
    """The conditions that the node's parent tests before it runs the node."""
    parent = node.parent
    match parent.type:
        case "IfStatement" | "ConditionalExpression" if node is not parent.test:
            return [Guard(parent.test, node is parent.consequent)]
        case "LogicalExpression" if node is parent.right:
            return [Guard(parent.left, parent.operator == "&&")]
        case "WhileStatement" | "ForStatement" if node is parent.body and parent.test:
            return [Guard(parent.test, True)]
        case "ForOfStatement" | "ForInStatement" if node is parent.body:
            return [Guard(parent.right, None)]
        case "SwitchStatement" if node is not parent.discriminant:
            return [Guard(test, None) for test in (parent.discriminant, node.test) if test]
    return []

"""Which calls run when a function does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from onbar.checks.analysis.calls import ITERATING, STORING
from onbar.checks.analysis.conditions import Conditions
from onbar.checks.analysis.dataflow import DataFlow
from onbar.checks.analysis.syntax import method_name, truth
from onbar.linker.estree import Binding, Node

# The parameters that a call gave a literal or left out, and whether that counts as true.
_Flags = frozenset[tuple[Binding, bool]]


class Reachability:
    """A helper that two callers share does for each only what that caller's flags and callbacks ask."""

    def __init__(self, dataflow: DataFlow, conditions: Conditions) -> None:
        self._dataflow = dataflow
        self._conditions = conditions
        self._calls_in: dict[Node | None, list[Node]] = defaultdict(list)
        for call in dataflow.nodes("CallExpression", "NewExpression"):
            self._calls_in[call.function].append(call)

    def calls_from(self, functions: Iterable[Node | None]) -> set[Node]:
        """None stands for the top level."""
        pending: list[tuple[Node | None, _Flags]] = [(function, frozenset()) for function in functions]
        seen, found = set(pending), set()
        while pending:
            function, flags = pending.pop()
            for call in self._calls_in.get(function, ()):
                self._dataflow.budget.spend()
                if flags and self._is_switched_off(call, dict(flags)):
                    continue
                found.add(call)
                for state in self._entered(call):
                    self._dataflow.budget.spend()
                    if state not in seen:
                        seen.add(state)
                        pending.append(state)
        return found

    def _entered(self, call: Node) -> Iterator[tuple[Node, _Flags]]:
        is_callback = method_name(call) in ITERATING and call.arguments
        if _is_parameter(call.arguments[0] if is_callback else call.callee):
            return
        is_direct = call.type == "NewExpression" or bool(self._dataflow.functions(call.callee))
        for callee in self._dataflow.graph.callees.get(call, ()):
            self._dataflow.budget.spend(len(callee.params))
            yield callee, _flags(call, callee) if is_direct else frozenset()
            for param, argument in zip(callee.params, call.arguments, strict=False):
                functions = [] if _is_parameter(argument) else self._dataflow.functions(argument)
                if functions and param.binding and self._is_run(param.binding):
                    yield from ((function, frozenset()) for function in functions)

    def _is_run(self, param: Binding) -> bool:
        self._dataflow.budget.spend(len(param.references))
        calls = (use.parent for use in param.references if use.function is param.identifier.function)
        return any(call.type == "CallExpression" and method_name(call) not in STORING for call in calls)

    def _is_switched_off(self, call: Node, flags: dict[Binding, bool]) -> bool:
        for test, holds in self._conditions.facts(self._conditions.guards(call)):
            if test.binding in flags and holds is (not flags[test.binding]):
                return True
            if test.type == "BinaryExpression" and test.left.binding in flags:
                return True
        return False


def _is_parameter(node: Node) -> bool:
    binding = node.binding
    return binding is not None and binding.identifier.parent is binding.identifier.function


def _flags(call: Node, callee: Node) -> _Flags:
    flags = {}
    for index, param in enumerate(callee.params):
        given = call.arguments[index] if index < len(call.arguments) else None
        if given and given.type == "SpreadElement":
            break
        if param.type == "AssignmentPattern":
            param, given = param.left, given or param.right
        if param.binding and (value := truth(given)) is not None:
            flags[param.binding] = value
    return frozenset(flags.items())

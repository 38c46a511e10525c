"""Works out, from the source, the ways from onBar to each emit, and so what a replay must watch."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import Literal

from onbar.checks.analysis.budget import Budget, OutOfStepsError
from onbar.checks.analysis.dataflow import DataFlow
from onbar.checks.analysis.origins import Origins
from onbar.core.constants import MOST_TRACED_CALL_DEPTH
from onbar.core.diagnostics import Notice
from onbar.core.memory import MemoryBudget
from onbar.linker import Linked
from onbar.linker.estree import Node
from onbar.linker.rewriting import Pass
from onbar.linker.tracing import conditions_in, trace
from onbar.runtime.explaining.gates import Gate, Gates
from onbar.runtime.explaining.sites import Sites

_MOST_ROUTES = 512
_MOST_GATES = 5000
_MOST_SITES = 10_000
_MOST_INDIRECTIONS = 8
TOO_LARGE = Notice(
    "explanation_cut", "this code is too large or too tangled to follow, so some conditions are missing"
)


@dataclass(frozen=True, eq=False)
class Route:
    """One way to an emit."""

    event: str | None
    """None where the source does not tell, so that it may be any."""
    emit: Node
    gates: tuple[Gate, ...]
    calls: tuple[int, ...]
    """The sites of its calls of helpers that are also called elsewhere, outermost first."""

    @cached_property
    def weight(self) -> int:
        """About the work of following it: one for each operand of its gates."""
        return 1 + sum(max(len(gate.passes), len(gate.fails)) for gate in self.gates)

    @cached_property
    def contexts(self) -> set[tuple[int, ...]]:
        """A result is on this route if the calls that were under way are one of these."""
        return {self.calls[:depth] for depth in range(MOST_TRACED_CALL_DEPTH + 1)}


class Plan:
    """`prepare` fills it in, once the definition is linked."""

    def __init__(self, mode: Literal["bar", "funnel"], budget: MemoryBudget) -> None:
        self.routes: list[Route] = []
        self.causes: dict[int, set[int]] = {}
        """See Gates.causes."""
        self.warnings: list[Notice] = []
        self._mode = mode
        self._budget = budget

    def prepare(self, linked: Linked) -> Pass:
        self.sites = Sites(linked)
        try:
            self._analyse(DataFlow(linked, Budget(self._budget.room() // 2)))
        except OutOfStepsError:
            self.warnings = [TOO_LARGE]
        for module in linked.modules.values() if self._mode == "bar" else ():
            for node, kind in islice(conditions_in(module), 2 * _MOST_SITES):
                self.sites.add(node, kind)
        if len(self.sites.all) > _MOST_SITES:
            self.warnings = [TOO_LARGE]
        return partial(trace, self.sites.all[:_MOST_SITES], self._mode)

    def routes_to(self, event: str) -> list[Route]:
        named = [route for route in self.routes if route.event == event]
        return named or [route for route in self.routes if route.event is None]

    def _analyse(self, dataflow: DataFlow) -> None:
        dataflow.solve()
        gates, gate_count = Gates(dataflow, self.sites), 0
        for route in _Router(dataflow, gates, self.sites).routes():
            gate_count += route.weight
            if len(self.routes) == _MOST_ROUTES or gate_count > _MOST_GATES:
                raise OutOfStepsError
            self.routes.append(route)
        # The list grows while it is read, as causes have causes.
        for site in self.sites.all if self._mode == "bar" else ():
            if site.kind == "test":
                self.causes[site.number] = gates.causes(site.node)


class _Router:
    def __init__(self, dataflow: DataFlow, gates: Gates, sites: Sites) -> None:
        self._dataflow = dataflow
        self._origins = Origins(dataflow)
        self._gates = gates
        self._sites = sites

    def routes(self) -> Iterator[Route]:
        callers = self._dataflow.graph.callers
        emits = [call.node for call in self._dataflow.calls("ctx.emit") if call.node.arguments]
        for emit in sorted(emits, key=self._sites.position):
            for chain in self._chains(emit):
                gates = [gate for call in reversed(chain) for gate in self._gates.before(call)]
                shared = [
                    call
                    for inner, call in pairwise(chain)
                    if inner.function and len(callers[inner.function]) > 1 and _can_wrap(call)
                ]
                calls = tuple(self._sites.add(call, "call") for call in reversed(shared))
                for event, choices in self._events(emit.arguments[0], chain, 0):
                    self._dataflow.budget.spend(len(gates))
                    yield Route(event, emit, tuple(dict.fromkeys(gates + choices)), calls)

    def _chains(self, emit: Node) -> list[tuple[Node, ...]]:
        """Each is the emit, and then the calls that lead to it, innermost first."""
        on_bar, found = self._dataflow.on_bar, list[tuple[Node, ...]]()
        pending: list[tuple[Node, ...]] = [(emit,)]
        while pending and len(found) <= _MOST_ROUTES:
            chain = pending.pop()
            function = chain[-1].function
            callers = self._dataflow.graph.callers.get(function, {}) if function else {}
            self._dataflow.budget.spend((1 + len(callers)) * len(chain))
            if not callers or function in on_bar:
                found.append(chain)
            else:
                entered = {call.function for call in chain}
                ordered = sorted(callers, key=self._sites.position, reverse=True)
                pending += [(*chain, call) for call in ordered if call.function not in entered]
        return [chain for chain in found if chain[-1].function in on_bar] or found

    def _events(
        self, id: Node, chain: tuple[Node, ...], depth: int
    ) -> Iterator[tuple[str | None, list[Gate]]]:
        """What an emit's first argument may be on this route, each with the gates that choose it."""
        self._dataflow.budget.spend(len(chain))
        if id.type == "ConditionalExpression" and depth < _MOST_INDIRECTIONS:
            for branch in (id.consequent, id.alternate):
                gate = self._gates.test(id.test, branch is id.consequent)
                choice = self._gates.split(gate) if gate else []
                yield from ((event, choice + rest) for event, rest in self._events(branch, chain, depth + 1))
        elif depth < _MOST_INDIRECTIONS and (value := self._value_of(id, chain)):
            yield from self._events(value, chain, depth + 1)
        elif id.type != "Literal" or isinstance(id.value, str):
            texts = dict.fromkeys(origin.text for origin in self._origins.texts(id))
            yield from ((text, []) for text in texts or [None])

    def _value_of(self, name: Node, chain: tuple[Node, ...]) -> Node | None:
        """A constant's value, or the argument that the route gives for a parameter."""
        binding = name.binding
        if binding is None or binding.writes:
            return None
        owner = binding.identifier.parent
        if owner.type == "VariableDeclarator":
            return owner.init  # type: ignore[no-any-return]
        for inner, call in pairwise(chain):
            if inner.function is owner and owner in self._dataflow.functions(call.callee):
                given = dict(zip(owner.params, call.arguments, strict=False))
                has_spread = any(each.type == "SpreadElement" for each in call.arguments)
                return None if has_spread else given.get(binding.identifier)
        return None


def _can_wrap(call: Node) -> bool:
    """Parentheses around a link of an optional chain would end the chain there."""
    parent = call.parent
    return parent.type != "MemberExpression" and getattr(parent, "callee", None) is not call

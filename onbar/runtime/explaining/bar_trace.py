"""The conditions of one bar, and which of them turned it away from each event."""

from dataclasses import dataclass
from typing import Any

from onbar.core.constants import MOST_TRACED_CONDITIONS
from onbar.core.memory import Charge, MemoryBudget, parsed_bytes, text_bytes
from onbar.linker.tracing import is_price, without_negations
from onbar.runtime.audit import read_data
from onbar.runtime.explaining.gates import Gate
from onbar.runtime.explaining.plan import Plan, Route
from onbar.runtime.explaining.records import Condition, Value
from onbar.runtime.replies import violation

_RECORD_BYTES = 1500
_MOST_SHOWN = 30


@dataclass(frozen=True)
class _Evaluation:
    index: int
    mark: int
    since: int
    """The index of the first condition that ended while this one was evaluated."""
    condition: Condition


@dataclass(frozen=True)
class _Walk:
    """How a bar fared on one route."""

    rank: tuple[bool, int, int]
    met: list[_Evaluation]
    blocker: _Evaluation | None
    is_through: bool


def _in_order(evaluations: list[_Evaluation]) -> list[Condition]:
    conditions = {each.index: each.condition for each in evaluations}
    return [conditions[index] for index in sorted(conditions)[-_MOST_SHOWN:]]


class BarTrace:
    def __init__(self, plan: Plan, budget: MemoryBudget) -> None:
        self.dropped = 0
        self.series: list[Value] = []
        self._plan = plan
        self._charge = Charge(budget, "the traced conditions")
        self._all: list[_Evaluation] = []
        self._latest_of: dict[tuple[int, tuple[int, ...]], _Evaluation] = {}
        self._walks: dict[Route, _Walk] = {}

    @property
    def conditions(self) -> list[Condition]:
        return [each.condition for each in self._all]

    def take(self, row: Any) -> None:
        is_full = len(self._all) >= 2 * MOST_TRACED_CONDITIONS
        if row[0] == "end":
            self.dropped = max(row[3] - len(self._all), 0)
        elif row[0] == "series" and len(self.series) < 2 * MOST_TRACED_CONDITIONS:
            self.series.append(self._value(*row[1:]))
        elif row[0] == "condition" and row[1] // 2 < len(self._plan.sites.all) and not is_full:
            self._take_condition(*row[1:])
        else:
            raise violation("it traced a condition that is not watched, or too many")

    def _value(self, source: str, data: str, text: str) -> Value:
        self._charge.add(_RECORD_BYTES + text_bytes(source) + parsed_bytes(data) + text_bytes(text))
        return Value(source, read_data(data), text)

    def _take_condition(
        self, mark: int, calls: tuple[int, ...], since: int, given: list[tuple[int, int, str, str]]
    ) -> None:
        sites = self._plan.sites
        site = sites.all[mark // 2]
        parts, values = site.parts, dict[str, Value]()
        self._charge.add(_RECORD_BYTES)
        for index, ago, data, text in sorted(given, key=lambda part: part[0] % (len(parts) + 1)):
            if index >= len(parts):
                raise violation("it traced a part that its condition does not have")
            node = site.node if index < 0 else parts[index]
            if is_price(node):
                source = f"ctx.bar(1).{node.value}" if ago else f"ctx.{node.value}"
            elif node.type == "Literal" or (index < 0 and parts and text in ("true", "false")):
                continue
            else:
                source = sites.source(node) + ".ago(1)" * ago
            values.setdefault(source, self._value(source, data, text))
        at, source = sites.position(site.node), sites.source(site.node)
        condition = Condition(at.path, at.line, at.column, source, bool(mark & 1), [*values.values()])
        self._all.append(_Evaluation(len(self._all), mark, since, condition))
        self._latest_of[mark, calls] = self._all[-1]

    def follow(self, event: str) -> tuple[Condition | None, list[Condition]]:
        """On the route that the bar took furthest: what turned it away, if anything, and all that it met."""
        walk = max(
            map(self._walk_once, self._plan.routes_to(event)), key=lambda each: each.rank, default=None
        )
        causes = self._causes(walk.blocker) if walk and walk.blocker else []
        return causes[-1].condition if causes else None, _in_order([*(walk.met if walk else ()), *causes])

    def passed(self, event: str) -> list[Condition]:
        """The conditions of a route on which nothing turned the bar away."""
        walks = map(self._walk_once, self._plan.routes_to(event))
        return _in_order(next((walk.met for walk in walks if walk.is_through), []))

    def _latest(self, route: Route, marks: frozenset[int]) -> _Evaluation | None:
        found = (self._latest_of.get((mark, calls)) for mark in marks for calls in route.contexts)
        return max(filter(None, found), key=lambda each: each.index, default=None)

    def _walk_once(self, route: Route) -> _Walk:
        """Events whose ids are computed all share their routes."""
        if route not in self._walks:
            self._walks[route] = self._walk(route)
        return self._walks[route]

    def _walk(self, route: Route) -> _Walk:
        met: list[_Evaluation] = []
        blocker, depth, is_through = None, 0, True
        for number, gate in enumerate(route.gates):
            passing, failing = self._latest(route, gate.passes), self._latest(route, gate.fails)
            if failing:
                # In a loop a gate may both pass and fail. It is to blame only if no later one is.
                blocker, depth = failing, number
            if failing and (gate.is_veto or not passing):
                met += self._alternatives(route, gate, failing)
                is_through = False
                break
            is_through = is_through and (gate.is_veto or passing is not None)
            met += filter(None, [passing])
        rank = blocker is not None, depth, depth - len(route.gates)
        return _Walk(rank, met[-_MOST_SHOWN:], blocker, is_through)

    def _alternatives(self, route: Route, gate: Gate, failing: _Evaluation) -> list[_Evaluation]:
        """The other operands of `a || b`, any of which would have let the bar pass."""
        found = (self._latest(route, frozenset([mark ^ 1])) for mark in gate.passes)
        return [each for each in found if each and each.index < failing.index]

    def _causes(self, evaluation: _Evaluation) -> list[_Evaluation]:
        """It, then the condition that gave its variable or its call that result, and so on."""
        chain = [evaluation]
        while sites := self._plan.causes.get(evaluation.mark // 2):
            node, _ = without_negations(self._plan.sites.all[evaluation.mark // 2].node)
            earlier = self._all[evaluation.since if node.type == "CallExpression" else 0 : evaluation.index]
            cause = next((each for each in reversed(earlier) if each.mark // 2 in sites), None)
            if cause is None:
                break
            chain.append(evaluation := cause)
        return chain

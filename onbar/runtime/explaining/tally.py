"""Counts the funnel a slice at a time. A set of bars is an integer, with a bit for each bar of the slice."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from onbar.core.manifest import Manifest
from onbar.core.memory import Charge, MemoryBudget
from onbar.linker.estree import Node
from onbar.market import Bars
from onbar.market.trading_dates import date_at
from onbar.runtime.explaining.gates import Gate
from onbar.runtime.explaining.plan import Plan, Route
from onbar.runtime.explaining.records import EventFunnel, NearMiss, Step
from onbar.runtime.replies import violation

NEAR_MISSES = 10
_MOST_STEPS = 10_000
_MARK_BYTES = 600
_STEP_BYTES = 1500


@dataclass(eq=False)
class _Branch:
    """A gate in the tree of an event's routes, where those that begin alike share their steps."""

    gate: Gate
    before: "_Branch | None"
    routes: int = 0
    contexts: set[tuple[int, ...]] = field(default_factory=set)
    """The calls inside which a result belongs to one of its routes."""
    remaining: int = _MOST_STEPS
    """The fewest gates between it and an emit."""
    reached: int = 0
    passed: int = 0


class _EventTally:
    def __init__(self, routes: list[Route]) -> None:
        self.routes = routes
        self.bars = 0
        """How many emitted it, or were suppressed."""
        self.branches: dict[tuple[_Branch | None, Gate], _Branch] = {}
        self.nearest = _MOST_STEPS
        self.misses: dict[int, _Branch] = {}
        """By bar, the latest of those that got as near as any."""
        for route in routes:
            branch, remaining = None, sum(not gate.repeats for gate in route.gates)
            for gate in route.gates:
                remaining -= not gate.repeats
                branch = self.branches.setdefault((branch, gate), _Branch(gate, branch))
                branch.routes += 1
                branch.contexts.update(route.contexts)
                branch.remaining = min(branch.remaining, remaining)

    def note_misses(self, branch: _Branch, bars: int, first: int) -> None:
        if not bars or branch.remaining > self.nearest:
            return
        if branch.remaining < self.nearest:
            self.nearest, self.misses = branch.remaining, {}
        for _ in range(min(bars.bit_count(), NEAR_MISSES)):
            latest = bars.bit_length() - 1
            self.misses.setdefault(first + latest, branch)
            bars ^= 1 << latest
        self.misses = {bar: self.misses[bar] for bar in sorted(self.misses, reverse=True)[:NEAR_MISSES]}


class Tally:
    def __init__(self, plan: Plan, manifest: Manifest, bars: Bars, budget: MemoryBudget) -> None:
        """`bars` begin with the first that the engine is sent."""
        self.counted = 0
        self._plan = plan
        self._manifest = manifest
        self._bars = bars
        self._events: list[_EventTally] = []
        self._marks: dict[int, dict[tuple[int, ...], int]] = {}
        self._emits: dict[int, int] = {}
        self._charge = Charge(budget, "the funnel")
        self._next_bar = 0
        room = min(_MOST_STEPS, budget.room() // (4 * _STEP_BYTES))
        for id in manifest.events:
            routes = plan.routes_to(id)
            room -= sum(route.weight for route in routes)
            self._events.append(_EventTally(routes if room >= 0 else []))
        self.is_cut = room < 0

    def take(self, row: Any) -> None:
        if row[0] == "mark" and row[1] // 2 < len(self._plan.sites.all):
            self._charge.add(_MARK_BYTES)
            self._marks.setdefault(row[1], {})[row[2]] = _bits(row[3])
        elif row[0] == "emit" and row[1] < len(self._events):
            self._emits[row[1]] = _bits(row[2])
        elif row[0] == "end" and row[1] >= self._next_bar and row[1] + row[2] <= len(self._bars):
            for number, event in enumerate(self._events):
                self._count(event, self._emits.get(number, 0), row[1], (1 << row[2]) - 1)
            self._next_bar = row[1] + row[2]
            self.counted += row[2]
            self._marks, self._emits = {}, {}
            self._charge.release()
        else:
            raise violation("it counted a condition that is not watched, or a bar that it was not sent")

    def _seen(self, branch: _Branch, marks: Iterable[int]) -> int:
        bars = 0
        for mark in marks:
            for calls, seen in self._marks.get(mark, {}).items():
                if calls in branch.contexts:
                    bars |= seen
        return bars

    def _count(self, event: _EventTally, emitted: int, first: int, every: int) -> None:
        emitted &= every
        event.bars += emitted.bit_count()
        passed: dict[_Branch | None, int] = {None: every}
        for branch in event.branches.values():
            gate, reached = branch.gate, passed[branch.before]
            failed = self._seen(branch, gate.fails)
            through = ~failed if gate.is_veto else self._seen(branch, gate.passes)
            # A bar that emitted has passed every gate that all of the routes share.
            passed[branch] = reached & (through | emitted if branch.routes == len(event.routes) else through)
            branch.reached += reached.bit_count()
            branch.passed += passed[branch].bit_count()
            event.note_misses(branch, reached & ~passed[branch] & failed & ~emitted, first)

    def funnels(self) -> list[EventFunnel]:
        return [
            EventFunnel(id, self._steps(id, event), [self._miss(*each) for each in event.misses.items()])
            for id, event in zip(self._manifest.events, self._events, strict=True)
        ]

    def _step(self, node: Node, needs: bool, reached: int, passed: int) -> Step:
        at = self._plan.sites.position(node)
        return Step(at.path, at.line, at.column, self._plan.sites.source(node), needs, reached, passed)

    def _steps(self, id: str, event: _EventTally) -> list[Step]:
        """The emit itself is the last step, unless the last condition says the same."""
        steps = [
            self._step(branch.gate.node, branch.gate.needs, branch.reached, branch.passed)
            for branch in event.branches.values()
            if not branch.gate.repeats or branch.passed < branch.reached
        ]
        if len(event.routes) == 1 and steps and steps[-1].passed == event.bars:
            return steps
        reached = event.bars
        if len(event.routes) == 1:
            reached = steps[-1].passed if steps else self.counted
        at = (
            self._plan.sites.position(event.routes[-1].emit)
            if event.routes
            else self._manifest.events[id].site
        )
        return [*steps, Step(at.path, at.line, at.column, emit_source(id), True, reached, event.bars)]

    def _miss(self, bar: int, branch: _Branch) -> NearMiss:
        time, step = int(self._bars.time[bar]), self._step(branch.gate.node, True, 0, 0)
        return NearMiss(time, date_at(self._bars, time), step.path, step.line, step.source)


def emit_source(event: str) -> str:
    return f'ctx.emit("{event}", …)'


def _bits(text: str) -> int:
    return int.from_bytes(bytes.fromhex(text), "little")

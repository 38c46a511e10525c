"""A points-to solver: cells hold sets of values, which propagate along edges between them."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from onbar.checks.analysis.budget import Budget
from onbar.linker.estree import Binding, Node

_MAX_VALUES = 32
_MAX_PATH_CHARS = 100
_SAME_AS = {"htf.accum": "ctx.accum", "htf.params": "ctx.params"}


class ApiValue(NamedTuple):
    """A part of onbar's API or a built-in, by its access path: "ctx.bar().high", "ctx.accum.seen.[]"."""

    path: str
    call: Node | None = None
    """The last call in the access path."""

    def member(self, name: str) -> "ApiValue | None":
        path = name if self.path == "globalThis" else f"{self.path}.{name}"
        return ApiValue(_SAME_AS.get(path, path), self.call) if len(path) <= _MAX_PATH_CHARS else None


class Instance(NamedTuple):
    """Stands for every object of one class."""

    of: Node


class Namespace(NamedTuple):
    file: str


Value = ApiValue | Instance | Namespace | Node
"""A node stands for the function, class, object or array that it makes. Primitives are not tracked."""
Watcher = Callable[[Value], None]


class Cell:
    """An expression, a variable, a property, or a function's result."""

    __slots__ = ("changes", "key", "sources", "values", "watchers")

    def __init__(self, key: Node | Binding | None = None) -> None:
        self.key = key
        self.values: dict[Value, None] = {}
        self.sources: dict[Cell, bool] = {}
        """The cells that its value may come from, each with whether that edge is uncertain."""
        self.watchers: list[Watcher | Cell] = []
        """Each new value is passed to these functions, and copied to these cells."""
        self.changes = False
        """Whether the variable or property is assigned after its creation."""


class Solver:
    """Works from a queue, so no chain of assignments can exhaust the host's stack."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._queue: deque[tuple[Watcher | Cell, Value]] = deque()

    def add(self, cell: Cell, value: Value | None) -> None:
        if value is not None and value not in cell.values and len(cell.values) < _MAX_VALUES:
            cell.values[value] = None
            self._budget.spend(len(cell.watchers))
            for watcher in cell.watchers:
                self._queue.append((watcher, value))

    def watch(self, cell: Cell, watcher: Watcher | Cell) -> None:
        """Calls `watcher` once for each value that the cell holds, now or later."""
        cell.watchers.append(watcher)
        self._budget.spend(1 + len(cell.values))
        for value in cell.values:
            self._queue.append((watcher, value))

    def copy(self, source: Cell, target: Cell, uncertain: bool = False) -> None:
        if source not in target.sources:
            target.sources[source] = uncertain
            self.watch(source, target)

    def settle(self) -> None:
        while self._queue:
            watcher, value = self._queue.popleft()
            if isinstance(watcher, Cell):
                self.add(watcher, value)
            else:
                watcher(value)

"""Traces an expression back to the literals that it may stand for."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from onbar.checks.analysis.cells import Cell
from onbar.checks.analysis.dataflow import DataFlow
from onbar.checks.analysis.syntax import ANY, is_operator, key_name
from onbar.linker.estree import FUNCTIONS, Binding, Node

_MAX_DEPTH = 12
_MAX_CALLS = 3
_MAX_TEXT_CHARS = 200
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_WRAPPERS = ("Property", "ObjectExpression", "ArrayExpression", "ConditionalExpression")


class Origin(NamedTuple):
    node: Node | None
    """The expression that makes the value, or None where it cannot be traced."""
    report_at: Node
    """Where a wrong value is best reported: at its use, or in the call that passed it to a helper."""
    is_certain: bool = True
    """False where the use may never see it: it is a default, is overwritten, or is one of several."""
    through: tuple[Binding, ...] = ()
    """The variables nearest to the use."""
    text: str | None = None
    within: tuple[Node, ...] = ()
    """The calls of helpers that returned it."""
    is_stored: bool = False
    """A variable lies between it and `report_at`."""
    is_property: bool = False
    """It was read from an object."""


@dataclass(frozen=True)
class Fields:
    """An object literal, with the properties that its spreads add."""

    node: Node
    entries: dict[str, Node]
    """Each property by name, but for those that something may overwrite."""
    names: frozenset[str] | None
    """Every property name that it can have; None where the source does not show that."""

    def value(self, name: str) -> Node | None:
        return self.entries[name].value if name in self.entries else None


class Origins:
    def __init__(self, dataflow: DataFlow) -> None:
        self._dataflow = dataflow

    def of(self, use: Node, within: tuple[Node, ...] = ()) -> list[Origin]:
        """The expressions that a use may come from. `within` are the calls whose result it is part of."""
        found = []
        start = self._dataflow.heap.cell(use)
        pending, seen = [(start, Origin(use, use, within=within))], {(start, within)}
        while pending:
            cell, trail = pending.pop()
            self._dataflow.budget.spend(2 + len(cell.sources))
            trail = self._arrive(cell, trail)
            sources = self._sources(cell, trail)
            if not sources:
                found.append(trail._replace(node=cell.key if isinstance(cell.key, Node) else None))
            is_choice = cell.changes or (len(sources) > 1 and _is_choice(cell, trail.is_stored))
            for source in reversed(sources):
                if (source, trail.within) not in seen:
                    seen.add((source, trail.within))
                    is_uncertain = is_choice or cell.sources[source]
                    pending.append((source, trail._replace(is_certain=False) if is_uncertain else trail))
        return found

    def _arrive(self, cell: Cell, trail: Origin) -> Origin:
        key = cell.key
        if isinstance(key, Binding):
            return trail._replace(through=(*trail.through[:7], key), is_stored=True)
        if key is None:
            return trail
        if (trail.report_at.contains(key) and not trail.is_stored) or self._is_passed_to_helper(key):
            trail = trail._replace(report_at=key, is_stored=False)
        if key in self._dataflow.graph.callees and key not in trail.within:
            return trail._replace(within=(*trail.within[-_MAX_CALLS:], key))
        return trail._replace(is_property=True) if key.type == "MemberExpression" else trail

    def _sources(self, cell: Cell, trail: Origin) -> list[Cell]:
        """A helper's result comes from the arguments of that one call, and not from those of its others."""
        key, sources = cell.key, list(cell.sources)
        if not isinstance(key, Node) or key.parent.type not in FUNCTIONS or len(sources) < 2:
            return sources
        if key is key.parent.body:
            return sources
        for call in reversed(trail.within):
            if key.parent in self._dataflow.graph.callees[call]:
                return [source for source in sources if getattr(source.key, "parent", None) is call]
        # The analysis merges all objects from one literal, so the call that made this one is unknown.
        return [] if trail.is_property or len(trail.within) > _MAX_CALLS else sources

    def only(self, use: Node | None) -> Node | None:
        """The single expression that a use must come from, if there is one."""
        found = self.of(use) if use else []
        return found[0].node if len(found) == 1 and found[0].is_certain else None

    def texts(self, use: Node, within: tuple[Node, ...] = (), depth: int = 0) -> list[Origin]:
        """As `of`, with the `text` of each origin that is a string, joined where it has parts."""
        return [joined for origin in self.of(use, within) for joined in self._with_text(origin, depth)]

    def text(self, use: Node | None) -> str | None:
        found = self.texts(use) if use else []
        return found[0].text if len(found) == 1 and found[0].is_certain else None

    def number(self, use: Node | None, depth: int = 0) -> float | None:
        node = self.only(use) if depth < _MAX_DEPTH else None
        if node is None:
            return None
        if node.type == "Literal":
            return float(node.value) if type(node.value) in (int, float) and abs(node.value) < 1e300 else None
        if not is_operator(node, *_ARITHMETIC):
            return None
        is_sign = node.type == "UnaryExpression"
        right = self.number(node.argument if is_sign else node.right, depth + 1)
        left = 0.0 if is_sign or right is None else self.number(node.left, depth + 1)
        if left is None or right is None or (node.operator == "/" and right == 0):
            return None
        return float(_ARITHMETIC[node.operator](left, right))

    def fields(self, node: Node | None, depth: int = 0) -> Fields | None:
        """The fields of an object literal. For a variable, find its literal with `only` first."""
        if node is None or node.type != "ObjectExpression" or depth > _MAX_DEPTH:
            return None
        heap, is_complete = self._dataflow.heap, not self._dataflow.heap.slot(node, ANY).changes
        entries: dict[str, Node] = {}
        names: set[str] = set(heap.assigned_names(node))
        self._dataflow.budget.spend(len(names))
        for entry in node.properties:
            self._dataflow.budget.spend()
            if entry.type == "Property" and key_name(entry) != ANY:
                entries[key_name(entry)] = entry
                continue
            is_spread = entry.type == "SpreadElement"
            spread = self.fields(self.only(entry.argument), depth + 1) if is_spread else None
            if spread is None or spread.names is None:
                names.update(entries)
                entries, is_complete = {}, False
            else:
                self._dataflow.budget.spend(len(spread.names) + len(entries))
                entries = {k: v for k, v in entries.items() if k not in spread.names} | spread.entries
                names |= spread.names
        names.update(entries)
        steady = {k: v for k, v in entries.items() if v.kind == "init" and not heap.has_changed(node, k)}
        return Fields(node, steady, frozenset(names) if is_complete else None)

    def objects(self, use: Node | None) -> list[Fields]:
        """The object literals that surely reach this use."""
        found = (self.fields(origin.node) for origin in (self.of(use) if use else ()) if origin.is_certain)
        return [fields for fields in found if fields]

    def items(self, use: Node | None) -> list[Node] | None:
        """The elements of an array literal that never changes."""
        node = self.only(use)
        if node is None or node.type != "ArrayExpression" or self._dataflow.heap.assigned_names(node):
            return None
        self._dataflow.budget.spend(len(node.elements))
        return [element for element in node.elements if element]

    def _with_text(self, origin: Origin, depth: int) -> Iterator[Origin]:
        node = origin.node
        if node and node.type == "Literal" and isinstance(node.value, str):
            yield origin._replace(text=node.value)
            return
        parts = _parts(node) if node and depth < _MAX_DEPTH else []
        choices = [
            [origin._replace(text=part)]
            if isinstance(part, str)
            else self.texts(part, origin.within, depth + 1)
            for part in parts
        ]
        varying = [options for options in choices if len(options) != 1]
        # Two varying parts may vary together, so their combinations prove nothing.
        if not choices or len(varying) > 1 or not all(choices):
            yield origin
            return
        for pick in varying[0] if varying else [origin]:
            self._dataflow.budget.spend(len(choices))
            picked: list[Any] = [pick if len(options) > 1 else options[0] for options in choices]
            if any(part.text is None for part in picked):
                yield origin
            else:
                text = "".join(part.text[:_MAX_TEXT_CHARS] for part in picked)[:_MAX_TEXT_CHARS]
                is_certain = origin.is_certain and all(part.is_certain for part in picked)
                yield origin._replace(
                    text=text, is_certain=is_certain, through=origin.through + pick.through[:8]
                )

    def _is_passed_to_helper(self, node: Node) -> bool:
        for _ in range(_MAX_DEPTH):
            if node.parent.type not in _WRAPPERS:
                break
            node = node.parent
        return node.parent in self._dataflow.graph.callees and node.parent.callee is not node


def _is_choice(cell: Cell, is_stored: bool) -> bool:
    """Whether some later test may pick among the cell's sources. Each call of a helper does reach it."""
    key = cell.key
    if not isinstance(key, Node):
        return False
    if key.type in ("ConditionalExpression", "LogicalExpression"):
        return is_stored
    return key.type in ("MemberExpression", "CallExpression") or key.parent.type == "Property"


def _parts(node: Node) -> list[Node | str]:
    if node.type == "BinaryExpression" and node.operator == "+":
        return [node.left, node.right]
    if node.type != "TemplateLiteral":
        return []
    parts = sorted(node.children(), key=lambda part: (part.start, part.end))
    return [(part.cooked or "") if part.type == "TemplateElement" else part for part in parts]

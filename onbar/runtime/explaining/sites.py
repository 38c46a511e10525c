"""Numbers the places that a replay watches, and quotes their source."""

from onbar.core.diagnostics import Position
from onbar.core.text import printable
from onbar.linker import Linked
from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.tracing import Kind, Site

_SOURCE_CHARS = 200


class Sites:
    def __init__(self, linked: Linked) -> None:
        self.all: list[Site] = []
        self._known: dict[tuple[Node, Kind], Site] = {}
        self._modules = {module.tree: module for module in linked.modules.values()}

    def add(self, node: Node, kind: Kind) -> int:
        if (node, kind) not in self._known:
            self.all.append(Site(len(self.all), kind, self._module_of(node), node))
            self._known[node, kind] = self.all[-1]
        return self._known[node, kind].number

    def _module_of(self, node: Node) -> Module:
        while node.parent is not node:
            node = node.function.parent if node.function else node.parent
        return self._modules[node]

    def position(self, node: Node) -> Position:
        return self._module_of(node).position(node)

    def source(self, node: Node) -> str:
        """On one line. A loop is its head, and a case is the comparison that it stands for."""
        if node.type == "SwitchCase":
            switched = self.source(node.parent.discriminant)
            return f"{switched} === {self.source(node.test)}" if node.test else f"switch ({switched}) default"
        end, tail = node.end, ""
        if node.type in ("ForOfStatement", "ForInStatement"):
            end = node.body.start
        elif node.type == "ExpressionStatement":
            end, tail = node.expression.callee.end, "(…)"
        written = self._module_of(node).source.text[node.start : min(end, node.start + 10 * _SOURCE_CHARS)]
        text = printable(" ".join(line.strip() for line in written.strip().split("\n"))) + tail
        return text if len(text) <= _SOURCE_CHARS else text[: _SOURCE_CHARS - 1] + "…"

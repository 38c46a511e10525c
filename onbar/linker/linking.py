"""Joins the modules into one script.

Each module becomes a function that runs once and returns its exports, so the author's names stay as
they are. There are no cycles, so a module has finished before its importers start: an export that is
never reassigned is copied into a constant, and costs nothing to use. Only a reassigned one is read
through a function.
"""

import json
import re
from collections.abc import Iterator

from onbar.linker.edits import Edit, Replace, Wrap
from onbar.linker.estree import Binding, Node
from onbar.linker.exports import Origin
from onbar.linker.module import Module
from onbar.linker.program import ProgramWriter
from onbar.linker.rewriting import Rewriting

_EXPORT_DEFAULT = re.compile(r"export(?:[\s\ufeff]|/\*.*?\*/|//[^\n\u2028\u2029]*)*+default", re.DOTALL)


class Linking:
    def __init__(self, program: Rewriting) -> None:
        self._modules = program.modules
        self._exports = program.exports
        self._prefix = program.prefix
        self._numbers = {module.path: number for number, module in enumerate(program.modules)}
        self._slots: dict[Origin, str] = {}
        self._live: set[Origin] = set()
        self._with_namespace = self._namespaces()

    def write(self, out: ProgramWriter, module: Module, edits: list[Edit]) -> None:
        """Adds the next module, with the edits of the other passes."""
        copies = "".join(
            f"const {binding.name} = {self._read(origin)}; "
            for binding, origin in self._imports(module)
            if origin not in self._live
        )
        out.own(f"const {self._prefix}module{self._numbers[module.path]} = (function () {{ {copies}\n")
        own_edits = [
            *self._declaration_edits(module),
            *self._live_import_edits(module),
            *_script_edits(module),
        ]
        out.edited(module.source, module.text, own_edits + edits)
        out.own(f"\n;return [{', '.join(self._returned(module))}]; }})();\n")
        if module.path in self._with_namespace:
            out.own(self._namespace(module.path))

    def on_bar(self) -> str:
        """An expression for the entry's onBar, once every module is written."""
        return self._read(self._exports.of(self._modules[-1].path)["onBar"])

    def _imports(self, module: Module) -> Iterator[tuple[Binding, Origin]]:
        return ((binding, self._exports.origins[binding]) for binding in module.imports)

    def _namespaces(self) -> set[str]:
        """The files whose namespace object some code can reach."""
        origins = [*self._exports.origins.values(), self._exports.of(self._modules[-1].path)["onBar"]]
        needed = {origin.path for origin in origins if origin.value is None}
        for module in reversed(self._modules):
            if module.path in needed:
                needed.update(o.path for o in self._exports.of(module.path).values() if o.value is None)
        return needed

    def _returned(self, module: Module) -> Iterator[str]:
        values = (export.origin for export in module.exports.values())
        own = [v for v in values if isinstance(v, Node) or (isinstance(v, Binding) and v.kind != "import")]
        for index, value in enumerate(dict.fromkeys(own)):
            origin = Origin(module.path, value)
            self._slots[origin] = f"{self._prefix}module{self._numbers[module.path]}[{index}]"
            if isinstance(value, Node):
                yield f"{self._prefix}default"
            elif value.writes:
                self._live.add(origin)
                yield f"() => {value.name}"
            else:
                yield value.name

    def _read(self, origin: Origin) -> str:
        if origin.value is None:
            return f"{self._prefix}namespace{self._numbers[origin.path]}"
        return self._slots[origin] + "()" * (origin in self._live)

    def _namespace(self, path: str) -> str:
        table = self._exports.of(path)
        members = "".join(
            f", get [{json.dumps(name)}]() {{ return {self._read(table[name])}; }}"
            if table[name] in self._live
            else f", [{json.dumps(name)}]: {self._read(table[name])}"
            for name in sorted(table, key=lambda name: name.encode("utf-16-be", "surrogatepass"))
        )
        tag = 'Symbol.toStringTag, { value: "Module" }'
        tagged = f"Object.defineProperty({{ __proto__: null{members} }}, {tag})"
        return f"const {self._read(Origin(path, None))} = Object.freeze({tagged});\n"

    def _declaration_edits(self, module: Module) -> Iterator[Edit]:
        # A semicolon stands in for what is removed, so that the statements around it stay apart.
        for node in module.tree.body:
            if node.type == "ExportDefaultDeclaration" and isinstance(module.exports["default"].origin, Node):
                keywords = _EXPORT_DEFAULT.match(module.text, node.start)
                end = node.end - (node.declaration.end < node.end and module.text[node.end - 1] == ";")
                # As a property's value, a nameless function or class is named "default", as in a module.
                yield Replace(
                    node.start,
                    keywords.end() if keywords else node.start,
                    f";const {self._prefix}default = {{ default:",
                )
                yield Wrap(node.start, end, "", "}.default;")
            elif node.type.startswith(("Import", "Export")):
                kept = getattr(node, "declaration", None)
                yield Replace(node.start, kept.start if kept else node.end, ";")

    def _live_import_edits(self, module: Module) -> Iterator[Edit]:
        statement_starts = {node.start for node in module.nodes("ExpressionStatement")}
        for binding, origin in self._imports(module):
            for use in binding.references if origin in self._live else ():
                if use.parent.type == "ExportSpecifier":
                    continue
                # `new` needs the parentheses; at a statement's start they would call the line before.
                text = self._read(origin) if use.start in statement_starts else f"({self._read(origin)})"
                if use.parent.type == "Property" and use.parent.shorthand:
                    text = f"[{json.dumps(use.name)}]: {text}"
                yield Replace(use.start, use.end, text)


def _script_edits(module: Module) -> Iterator[Edit]:
    """For text that the engine would read differently inside a script."""
    if module.text.startswith("#!"):
        yield Replace(0, 2, "//")
    # In a script "<!--" begins a comment.
    for node in module.nodes("UnaryExpression"):
        if node.start and module.text.startswith("<!--", node.start - 1):
            yield Replace(node.start, node.start, " ")

"""Writes the modules as one script.

Each module becomes a function that runs once and returns its exports, so the author's names stay as
they are. There are no cycles, so a module has finished before its importers start: an export that is
never reassigned is copied into a constant, and costs nothing to use. Only a reassigned one is read
through a function.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import count, pairwise

from onbar.core.diagnostics import Position
from onbar.linker.constant_options import constant_options
from onbar.linker.estree import LOOPS, Node
from onbar.linker.exports import Exports, Origin
from onbar.linker.module import Module
from onbar.linker.program import Edit, Program, ProgramWriter
from onbar.linker.scopes import Binding, is_written
from onbar.linker.unpacking import Unpacked, lifecycle_loop_variable, unpack

_EXPORT_DEFAULT = re.compile(r"export(?:[\s\ufeff]|/\*.*?\*/|//[^\n\u2028\u2029]*)*+default", re.DOTALL)


def emit(modules: Mapping[str, Module], order: list[str], exports: Exports) -> Program:
    """`order` ends with the entry."""
    return _Emitter([modules[path] for path in order], exports).program()


def _unused_prefix(modules: list[Module]) -> str:
    """The author's code cannot reach a variable whose name it never spells."""
    names = (node.name for module in modules for node in module.nodes("Identifier"))
    taken = {name.partition("_")[0] for name in names if name.startswith("$")}
    return next(f"${number}_" for number in count() if f"${number}" not in taken)


class _Emitter:
    def __init__(self, modules: list[Module], exports: Exports) -> None:
        self._modules = modules
        self._exports = exports
        self._prefix = _unused_prefix(modules)
        self._numbers = {module.path: number for number, module in enumerate(modules)}
        self._constants: list[str] = []
        self._adapters = ProgramWriter()
        self._loops: list[Position] = []
        self._slots: dict[Origin, str] = {}
        self._live: set[Origin] = set()

    def program(self) -> Program:
        own, out = self._prefix, ProgramWriter()
        namespaces = self._namespaces()
        for module in self._modules:
            copies = "".join(
                f"const {binding.name} = {self._read(origin)}; "
                for binding, origin in self._imports(module)
                if origin not in self._live
            )
            out.own(f"const {own}module{self._numbers[module.path]} = (function () {{ {copies}\n")
            out.edited(module.source, module.text, list(self._edits(module)))
            out.own(f"\n;return [{', '.join(self._returned(module))}]; }})();\n")
            if module.path in namespaces:
                out.own(self._namespace(module.path))
        on_bar = self._exports.of(self._modules[-1].path)["onBar"]
        out.own(f"return {self._read(on_bar)};\n}})")
        head = (
            f'(function ({own}hooks) {{ "use strict"; let {own}fuel = 0; const {own}ctx = {own}hooks.ctx;\n'
        )
        pieces = [(head + "".join(self._constants), None), *self._adapters.pieces, *out.pieces]
        return Program(pieces, self._loops)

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

    def _edits(self, module: Module) -> Iterator[Edit]:
        # Where two end at one place, the throw is inside the loop, and so must close first.
        yield from self._throw_edits(module)
        yield from self._loop_edits(module)
        yield from self._empty_list_edits(module)
        yield from self._declaration_edits(module)
        yield from self._pattern_edits(module)
        yield from self._const_edits(module)
        yield from self._call_edits(module)
        yield from self._option_edits(module)
        yield from self._live_import_edits(module)
        yield from _script_edits(module)

    def _throw_edits(self, module: Module) -> Iterator[Edit]:
        """A thrown value that is no Error has no stack, so the runtime is told where it was thrown."""
        for statement in module.nodes("ThrowStatement"):
            value = statement.argument
            yield value.start, value.start, f" {self._prefix}hooks.thrown({len(self._loops)}, ("
            yield value.end, value.end, "))"
            self._loops.append(module.position(statement))

    def _loop_edits(self, module: Module) -> Iterator[Edit]:
        own = self._prefix
        for loop in module.nodes(*LOOPS):
            tick = f"if (--{own}fuel < 0) {own}fuel = {own}hooks.tick({len(self._loops)});"
            self._loops.append(module.position(loop))
            body = loop.body
            if body.type == "BlockStatement":
                yield body.start, body.start + 1, "{" + tick
            else:
                yield body.start, body.start, "{" + tick
                yield body.end, body.end, "}"

    def _empty_list_edits(self, module: Module) -> Iterator[Edit]:
        """A list of `lifecycle` is empty on most bars, and a loop costs more to start than the call."""
        own = self._prefix
        for loop in module.nodes("ForOfStatement"):
            if name := lifecycle_loop_variable(loop):
                test = f"{own}list !== {own}hooks.noItems"
                yield loop.start, loop.right.start, f"{{ const {own}list = ("
                yield loop.right.end, loop.body.start, f"); if ({test}) for (const {name} of {own}list) "
                yield loop.end, loop.end, "}"

    def _declaration_edits(self, module: Module) -> Iterator[Edit]:
        # A semicolon stands in for what is removed, so that the statements around it stay apart.
        for node in module.tree.body:
            if node.type == "ExportDefaultDeclaration" and isinstance(module.exports["default"].origin, Node):
                keywords = _EXPORT_DEFAULT.match(module.text, node.start)
                end = node.end - (node.declaration.end < node.end and module.text[node.end - 1] == ";")
                # As a property's value, a nameless function or class is named "default", as in a module.
                yield (
                    node.start,
                    keywords.end() if keywords else node.start,
                    f";const {self._prefix}default = {{ default:",
                )
                yield end, end, "}.default;"
            elif node.type.startswith(("Import", "Export")):
                kept = getattr(node, "declaration", None)
                yield node.start, kept.start if kept else node.end, ";"

    def _pattern_edits(self, module: Module) -> Iterator[Edit]:
        """Destructuring has no position of its own, and would fail at the statement before it."""
        for statement in module.nodes("VariableDeclaration"):
            is_listed = statement.parent.type in ("BlockStatement", "Program", "SwitchCase")
            if is_listed and any(each.id.type != "Identifier" for each in statement.declarations):
                yield statement.start, statement.start, f";if (0) {self._prefix}ctx;"

    def _const_edits(self, module: Module) -> Iterator[Edit]:
        """The engine would place an assignment to a const at some later statement."""
        for node in module.nodes("Identifier"):
            binding = node.binding
            is_wrong = (
                binding and binding.kind == "const" and node is not binding.identifier and is_written(node)
            )
            if is_wrong and node.parent.type in ("AssignmentExpression", "UpdateExpression"):
                yield (
                    node.start,
                    node.end,
                    f"{self._prefix}hooks.assignToConst({json.dumps(node.name)}).value",
                )

    def _call_edits(self, module: Module) -> Iterator[Edit]:
        """The engine places a call at the last thing that it compiled, which may be many lines down.

        So the last argument is followed by a branch that never runs, and that counts as being at the
        callee's name. The compiler drops the branch, and keeps its position.
        """
        own = self._prefix
        calls = module.nodes("CallExpression", "NewExpression")
        for call in sorted(calls, key=lambda call: (call.start, -call.end)):
            if not call.arguments:
                continue
            callee = call.callee
            name = callee.property.start if callee.type == "MemberExpression" else call.start
            if found := call.type == "CallExpression" and unpack(call, module.text):
                yield from self._unpacking_edits(module, call, found, name)
                continue
            last = call.arguments[-1]
            last = last.argument if last.type == "SpreadElement" else last
            yield last.start, last.start, "1 ? ("
            yield last.end, last.end, f") : {own}ctx", name

    def _unpacking_edits(self, module: Module, call: Node, found: Unpacked, name: int) -> Iterator[Edit]:
        own, values = self._prefix, found.values
        adapter = f"{own}call{len(self._adapters.pieces)}"
        parameters = ", ".join(f"v{number}" for number in range(len(values)))
        maker = f"(ctx, hooks) => {{ {found.state} return ({parameters}) => {found.body}; }}"
        code = f"const {adapter} = ({maker})({own}ctx, {own}hooks);\n"
        self._adapters.standing_for(module.source, name, code)
        yield call.start, call.start, f"{adapter}((", name
        for value, following in pairwise(values):
            yield value.end, following.start, "), ("
        yield values[-1].end, call.end, "))"

    def _option_edits(self, module: Module) -> Iterator[Edit]:
        own = self._prefix
        for options in constant_options(module):
            name, start = f"{own}options{len(self._constants)}", options.argument.start
            transient = json.dumps(options.transient)
            self._constants.append(f"const {name} = {own}hooks.constant({options.literal}, {transient});\n")
            yield start, start, f"{options.receiver} === {own}ctx ? {name} : "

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
                yield use.start, use.end, text


def _script_edits(module: Module) -> Iterator[Edit]:
    """For text that the engine would read differently inside a script."""
    if module.text.startswith("#!"):
        yield 0, 2, "//"
    # In a script "<!--" begins a comment.
    for node in module.nodes("UnaryExpression"):
        if node.start and module.text.startswith("<!--", node.start - 1):
            yield node.start, node.start, " "
    # The engine counts these as line ends in some places and not in others.
    if separators := [found.start() for found in re.finditer("[\u2028\u2029]", module.text)]:
        literals = sorted((node.start, node.end) for node in module.nodes("Literal", "TemplateElement"))
        for offset in separators:
            before = bisect_right(literals, offset, key=lambda literal: literal[0])
            if not before or literals[before - 1][1] <= offset:
                yield offset, offset + 1, "\n"

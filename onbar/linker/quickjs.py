"""Everything that the host does for QuickJS alone. stdlib/js/engine/quickjs.js is the other side."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator

from onbar.core.diagnostics import Position
from onbar.linker.edits import Edit, Replace, wrap
from onbar.linker.estree import Node, is_written
from onbar.linker.module import Module
from onbar.linker.rewriting import Rewriting
from onbar.linker.target import Target

# The engine notes a position at a variable or a call, so these have one by the time that they are used.
PLACED = ("Identifier", "MemberExpression", "CallExpression", "NewExpression", "Super")
_OWNER = re.compile(r"(?:[\w$]+\??\.)*\Z")
_CALLEE = re.compile(r"([\w$]{1,80})\s{0,80}\(")


def place_patterns(program: Rewriting, module: Module) -> Iterator[Edit]:
    """Destructuring has no position of its own, and would fail at the statement before it."""
    for statement in module.nodes("VariableDeclaration"):
        is_listed = statement.parent.type in ("BlockStatement", "Program", "SwitchCase")
        has_pattern = any(each.id.type != "Identifier" for each in statement.declarations)
        if is_listed and has_pattern and statement not in program.replaced:
            yield Replace(statement.start, statement.start, f";if (0) {program.hooks};")


def place_const_assignments(program: Rewriting, module: Module) -> Iterator[Edit]:
    """The engine would place an assignment to a const at some later statement."""
    for node in module.nodes("Identifier"):
        binding = node.binding
        is_wrong = binding and binding.kind == "const" and node is not binding.identifier and is_written(node)
        if is_wrong:
            name = json.dumps(node.name)
            entry = node.parent.parent if node.parent.type == "AssignmentPattern" else node.parent
            key = f"{name}: " if entry.type == "Property" and entry.shorthand else ""
            target = f"{program.hooks}.constReference({name}, () => {node.name}).value"
            yield Replace(node.start, node.end, key + target)


def place_operands(program: Rewriting, module: Module) -> Iterator[Edit]:
    """A literal or `this` has no position, so `null.x` would fail at whatever came before it.

    A branch that never runs gives it one, as in `place_calls`.
    """
    # A statement has a position already, and a parenthesis at its start could call the line before.
    statement_starts = {node.start for node in module.nodes("ExpressionStatement")}
    for operand in _operands(module):
        if operand.type not in PLACED and operand.start not in statement_starts:
            yield wrap(operand, "(1 ? (", f") : {program.hooks})", operand.start)


def _operands(module: Module) -> Iterator[Node]:
    """The expressions whose value can make the syntax around them throw."""
    yield from (node.object for node in module.nodes("MemberExpression"))
    yield from (node.right for node in module.nodes("ForOfStatement"))
    yield from (node.argument for node in module.nodes("SpreadElement"))
    yield from (node.argument for node in module.nodes("UnaryExpression") if node.operator == "+")
    yield from filter(None, (node.superClass for node in module.nodes("ClassDeclaration", "ClassExpression")))


def place_calls(program: Rewriting, module: Module) -> Iterator[Edit]:
    """The engine places a call at the last thing that it compiled, which may be many lines down.

    So the last argument is followed by a branch that never runs, and that counts as being at the
    callee's name. The compiler drops the branch, and keeps its position.
    """
    for call in module.nodes("CallExpression", "NewExpression"):
        if call.arguments and call not in program.replaced:
            name = call.callee.property.start if call.callee.type == "MemberExpression" else call.start
            last = call.arguments[-1]
            last = last.argument if last.type == "SpreadElement" else last
            yield wrap(last, "1 ? (", f") : {program.hooks}", name)


def replace_line_separators(_program: Rewriting, module: Module) -> Iterator[Edit]:
    """The engine counts U+2028 and U+2029 as line ends in some places and not in others."""
    if separators := [found.start() for found in re.finditer("[\u2028\u2029]", module.text)]:
        literals = sorted((node.start, node.end) for node in module.nodes("Literal", "TemplateElement"))
        for offset in separators:
            before = bisect_right(literals, offset, key=lambda literal: literal[0])
            if not before or literals[before - 1][1] <= offset:
                yield Replace(offset, offset + 1, "\n")


def name_callee(message: str, module: Module, at: Position) -> str:
    """The engine does not say what was called, but a call's position is that of its name."""
    if message != "TypeError: not a function":
        return message
    offset = module.source.line_starts[at.line - 1] + at.column - 1
    owner = _OWNER.search(module.text[max(offset - 80, 0) : offset])
    callee = _CALLEE.match(module.text, offset)
    if not owner or not callee:
        return message
    return f"TypeError: {owner[0]}{callee[1]} is not a function; the typechecker can name those that exist"


QUICKJS = Target(
    workarounds=(
        place_patterns,
        place_const_assignments,
        place_calls,
        place_operands,
        replace_line_separators,
    ),
    # Frames name no file, so only their lines tell the program from the runtime's code.
    blank_lines=20_000,
    column_encoding="utf-8",
    reword=name_callee,
)

"""Everything that the host does for QuickJS alone. stdlib/js/quickjs.js is the engine's side."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator

from onbar.linker.edits import Edit, Replace, wrap
from onbar.linker.estree import is_written
from onbar.linker.module import Module
from onbar.linker.rewriting import Rewriting
from onbar.linker.target import Target


def place_patterns(program: Rewriting, module: Module) -> Iterator[Edit]:
    """Destructuring has no position of its own, and would fail at the statement before it."""
    for statement in module.nodes("VariableDeclaration"):
        is_listed = statement.parent.type in ("BlockStatement", "Program", "SwitchCase")
        if is_listed and any(each.id.type != "Identifier" for each in statement.declarations):
            yield Replace(statement.start, statement.start, f";if (0) {program.hooks};")


def place_const_assignments(program: Rewriting, module: Module) -> Iterator[Edit]:
    """The engine would place an assignment to a const at some later statement."""
    for node in module.nodes("Identifier"):
        binding = node.binding
        is_wrong = binding and binding.kind == "const" and node is not binding.identifier and is_written(node)
        if is_wrong and node.parent.type in ("AssignmentExpression", "UpdateExpression"):
            yield Replace(
                node.start, node.end, f"{program.hooks}.assignToConst({json.dumps(node.name)}).value"
            )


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


QUICKJS = Target(
    workarounds=(place_patterns, place_const_assignments, place_calls, replace_line_separators),
    # Frames name no file, so only their lines tell the program from the runtime's code.
    blank_lines=20_000,
    column_encoding="utf-8",
)

"""Everything that the host does for V8 alone. stdlib/js/engine/v8.js is the other side.

V8 places a failure at the operator or property that failed. QuickJS, with its workarounds, places it at the
last variable or call before that. A failure is moved to that place, so that both engines name the same one.
"""

import re

from onbar.core.diagnostics import Position
from onbar.linker.estree import FUNCTIONS, Node
from onbar.linker.module import Module
from onbar.linker.quickjs import PLACED, QUICKJS, place_const_assignments
from onbar.linker.target import Target

_CALLS = ("CallExpression", "NewExpression")
_OPERATORS = ("AssignmentExpression", "BinaryExpression", "UnaryExpression", "UpdateExpression")
_PATTERNS = ("ObjectPattern", "ArrayPattern")
_NAMED_CALL = re.compile(r"(?!new\b)[\w$]+\(")
_UNSET = re.compile(r"ReferenceError: (?:Cannot access ')?([\w$]+)(?: is not defined|' before init)")
_NOT_A_FUNCTION = re.compile(r"TypeError: .{1,200} is not a function")


def align(message: str, module: Module, at: Position) -> Position:
    offset = module.source.line_starts[at.line - 1] + at.column - 1
    if unset := _UNSET.match(message):
        uses = (node.start for node in module.nodes("Identifier") if node.name == unset[1])
        node = _innermost(module.tree, offset)
        return module.source.position(
            min((use for use in uses if node.start <= use < node.end), default=offset)
        )
    is_read = message.startswith("TypeError: Cannot read properties")
    if not is_read and _NAMED_CALL.match(module.text, offset):
        return at
    moved = _place_of_failure(_innermost(module.tree, offset), is_read, "iterable" in message)
    return at if moved is None else module.source.position(moved)


def _innermost(node: Node, offset: int) -> Node:
    while inner := next((child for child in node.children() if child.start <= offset < child.end), None):
        node = inner
    return node


def _place_of_failure(node: Node, is_read: bool, is_iteration: bool) -> int | None:
    if node.parent.type == "MemberExpression" and node is node.parent.property and not node.parent.computed:
        node = node.parent
    if node.type == "MemberExpression" and not is_read and getattr(node.parent, "callee", None) is node:
        node = node.parent
    if node.type == "TemplateLiteral":
        node = node.parent
    is_unpacked = node.parent.type == "VariableDeclarator" and node.parent.id.type in _PATTERNS
    if (is_unpacked and is_iteration) or _is_in_pattern(node):
        return _statement_start(node)
    if node.type not in ("MemberExpression", "TaggedTemplateExpression", *_CALLS, *_OPERATORS):
        return None
    place = _last_place(node)
    return _statement_start(node) if place is None else place


def _is_in_pattern(node: Node) -> bool:
    while node.parent.type in ("Property", "RestElement", "MemberExpression", *_PATTERNS):
        node = node.parent
    return node.type in _PATTERNS and node.parent.type not in FUNCTIONS


def _statement_start(node: Node) -> int:
    while not node.type.endswith(("Statement", "Declaration", "Program")):
        node = node.parent
    return node.start


def _last_place(expression: Node) -> int | None:
    """The last position that QuickJS notes while it evaluates this."""
    # Each entry is a node to look into, or an operand's own position. A chain may be too long for recursion.
    pending: list[Node | int] = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, int):
            return node
        if node.type == "Identifier":
            return node.start
        if node.type in _CALLS:
            is_method = node.callee.type == "MemberExpression"
            if node.arguments:
                return int(node.callee.property.start) if is_method else node.start
            is_named = is_method and node.type == "CallExpression" and not node.callee.computed
            pending.append(node.callee.property if is_named else node.callee)
        elif node.type == "MemberExpression":
            pending += [_operand(node.object), *[node.property] * node.computed]
        elif node.type == "UnaryExpression" and node.operator == "+":
            pending.append(_operand(node.argument))
        elif node.type == "BinaryExpression":
            # QuickJS notes the right operand, but knows a literal's column only if a space comes before it.
            is_spaced = node.right.start - node.left.end > len(node.operator)
            pending += [node.right.start if is_spaced else node.left, node.right]
        elif node.type == "Property" and not node.computed:
            pending.append(node.value)
        elif node.type not in FUNCTIONS:
            pending += node.children()
    return None


def _operand(node: Node) -> Node | int:
    return node if node.type in PLACED else node.start


def suggest_typechecker(message: str, _module: Module, _at: Position) -> str:
    if _NOT_A_FUNCTION.fullmatch(message):
        return f"{message}; the typechecker can name those that exist"
    return message


V8 = Target(
    engine="v8",
    workarounds=(place_const_assignments,),
    blank_lines=QUICKJS.blank_lines,
    line_end="[\n\u2028\u2029]",
    align=align,
    reword=suggest_typechecker,
)

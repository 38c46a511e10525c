"""Proves that an expression gives equal options each time, though it is spelled with variables.

A shape tells what the source shows of a value: a dict for an object literal, a list for an array literal,
and SCALAR for a value that cannot change, provided that it is no object. The runtime checks that proviso.
"""

from typing import TypeAlias

from onbar.linker.estree import FUNCTIONS, Binding, Node, is_written
from onbar.linker.optimizations.uses import key_name, member_name, options_receiver
from onbar.linker.optimizations.variables import Variables

Shape: TypeAlias = "int | list[Shape] | dict[str, Shape]"
SCALAR = 0
_MOST_DEPTH = 24
# A method or a getter could change its object through `this`, and a spread has no one value.
_CODE = (*FUNCTIONS, "ClassExpression", "SpreadElement")
_READING_METHODS = ("includes", "indexOf", "join")


class Shapes:
    """After `steps` nodes every answer is None, so that hostile source cannot make the work explode."""

    def __init__(self, variables: Variables, steps: int) -> None:
        self._variables = variables
        self._steps = steps
        self._is_unchanged: dict[Binding, bool] = {}

    def of_options(self, argument: Node, receiver: Binding) -> dict[str, Shape] | None:
        """The shape of an options object that is the same whenever `receiver` holds ctx."""
        holders: list[Binding] = []
        shape = self._shape(argument, receiver, holders, 0)
        if not isinstance(shape, dict):
            return None
        for holder in holders:
            if holder not in self._is_unchanged:
                self._is_unchanged[holder] = self._is_only_read(holder, receiver, 0)
        is_proven = self._steps > 0 and all(self._is_unchanged[holder] for holder in holders)
        return shape if is_proven else None

    def local_literals(self, argument: Node, receiver: Binding) -> list[Node]:
        """The literals in local variables that options are made from, if `of_options` has proven them."""
        holders: list[Binding] = []
        self._shape(argument, receiver, holders, 0)
        values = (holder.identifier.parent.init for holder in holders)
        return [value for value in values if value.function is not None and value.type != "Identifier"]

    def _may_go_on(self, depth: int) -> bool:
        self._steps = self._steps - 1 if depth < _MOST_DEPTH else 0
        return self._steps > 0

    def _shape(self, node: Node, ctx: Binding, holders: list[Binding], depth: int) -> "Shape | None":
        """Adds to `holders` each variable whose object or array the value is made from."""

        def inner(child: Node) -> "Shape | None":
            return self._shape(child, ctx, holders, depth + 1)

        def part(child: Node) -> "Shape | None":
            """The top level runs once, so what it puts into a literal cannot vary."""
            shape = inner(child)
            return SCALAR if shape is None and child.function is None and child.type not in _CODE else shape

        if not self._may_go_on(depth):
            return None
        match node.type:
            case "Literal":
                return SCALAR
            case "TemplateLiteral":
                return None if node.expressions else SCALAR
            case "CallExpression" if _is_freeze(node):
                return inner(node.arguments[0])
            case "MemberExpression" if name := member_name(node):
                if member_name(node.object) == "params" and node.object.object.binding is ctx:
                    return SCALAR
                owner = inner(node.object)
                return owner.get(name) if isinstance(owner, dict) else None
            case "ArrayExpression":
                items = [each and part(each) for each in node.elements]
                return None if None in items else [item for item in items if item is not None]
            case "ObjectExpression":
                fields: dict[str, Shape] = {}
                for entry in node.properties:
                    if entry.type == "SpreadElement":
                        more = inner(entry.argument)
                    else:
                        key, value = key_name(entry), part(entry.value)
                        more = None if key is None or key == "__proto__" or value is None else {key: value}
                    if not isinstance(more, dict):
                        return None
                    self._steps -= len(more)
                    fields |= more
                return fields
            case "Identifier":
                return self._variable_shape(node, ctx, holders, depth)
        return None

    def _variable_shape(self, name: Node, ctx: Binding, holders: list[Binding], depth: int) -> "Shape | None":
        binding = self._variables.declaration(name)
        if binding is None or binding.kind not in ("const", "let") or self._variables.uses(binding) is None:
            return None
        declarator = binding.identifier.parent
        is_top_level = declarator.function is None and declarator.parent.parent.type in (
            "Program",
            "ExportNamedDeclaration",
        )
        # ctx arrives only after the top level has run. A local variable must plainly have its value by now.
        is_set = is_top_level or (
            declarator.parent.parent.type == "BlockStatement"
            and name.function is declarator.function
            and name.start >= declarator.end
        )
        if declarator.type != "VariableDeclarator" or declarator.init is None or not is_set:
            return None
        shape = self._shape(declarator.init, ctx, holders, depth + 1)
        if isinstance(shape, dict | list):
            holders.append(binding)
        return SCALAR if shape is None and is_top_level else shape

    def _is_only_read(self, binding: Binding, ctx: Binding, depth: int) -> bool:
        uses = self._variables.uses(binding)
        return uses is not None and all(self._stays_unchanged(use, ctx, depth + 1) for use in uses)

    def _stays_unchanged(self, value: Node, ctx: Binding, depth: int) -> bool:
        """Whether the object or array that this expression gives goes only where nothing can change it."""
        if not self._may_go_on(depth) or not isinstance(self._shape(value, ctx, [], 0), dict | list):
            return False
        user = value.parent
        match user.type:
            case "VariableDeclarator" if user.id.binding:
                return self._is_only_read(user.id.binding, ctx, depth)
            case "CallExpression" if _is_freeze(user):
                return self._stays_unchanged(user, ctx, depth + 1)
            case "CallExpression":
                receiver = options_receiver(user)
                return receiver is not None and self._variables.is_ctx(receiver)
            case "ExpressionStatement":
                return True
            case "MemberExpression" if user.object is value and not is_written(user):
                return self._member_stays_unchanged(user, ctx, depth)
            case "Property" if _is_session_of_timeframe(user):
                return True
            case "Property" | "SpreadElement" | "ArrayExpression":
                literal = user if user.type == "ArrayExpression" else user.parent
                return self._stays_unchanged(literal, ctx, depth + 1)
        return False

    def _member_stays_unchanged(self, member: Node, ctx: Binding, depth: int) -> bool:
        user, name = member.parent, member_name(member)
        owner = self._shape(member.object, ctx, [], 0)
        if member is getattr(user, "callee", None):
            is_flat_list = isinstance(owner, list) and all(item == SCALAR for item in owner)
            return is_flat_list and name in _READING_METHODS
        if user.type in ("UnaryExpression", "ChainExpression", "TaggedTemplateExpression"):
            return False
        if not isinstance(owner, dict) or name not in owner:
            return isinstance(owner, list) and name == "length"
        return owner[name] == SCALAR or self._stays_unchanged(member, ctx, depth + 1)


def _is_global_call(node: Node, owner: str, method: str) -> bool:
    if node.type != "CallExpression" or member_name(node.callee) != method or len(node.arguments) != 1:
        return False
    receiver = node.callee.object
    return bool(receiver.type == "Identifier" and receiver.name == owner and receiver.binding is None)


def _is_freeze(call: Node) -> bool:
    return _is_global_call(call, "Object", "freeze")


def _is_session_of_timeframe(entry: Node) -> bool:
    """Whether this is the `session` in `timeframes.use({ session })`, which the runtime copies."""
    literal = entry.parent
    return (
        key_name(entry) == "session"
        and _is_global_call(literal.parent, "timeframes", "use")
        and all(getattr(each, "kind", None) == "init" for each in literal.properties)
    )

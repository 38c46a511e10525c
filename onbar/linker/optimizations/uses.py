"""What the source shows of how a call's result is used."""

from onbar.linker.estree import FUNCTIONS, Node, is_written


def member_name(node: Node) -> str | None:
    is_plain = node.type == "MemberExpression" and not node.computed and node.property.type == "Identifier"
    return node.property.name if is_plain else None


def key_name(entry: Node) -> str | None:
    """Of a property in an object literal or a pattern, where the source spells it."""
    if entry.type != "Property" or entry.computed:
        return None
    key = entry.key.name if entry.key.type == "Identifier" else getattr(entry.key, "value", None)
    return key if isinstance(key, str) else None


def options_receiver(call: Node) -> Node | None:
    """The variable X, in `X.session(options)` and `X.ta.name(…)`."""
    name = member_name(call.callee)
    # `constructor` is Object, which would hand the shared options to the script.
    if name not in (None, "constructor") and member_name(call.callee.object) == "ta":
        receiver: Node = call.callee.object.object
    elif name == "session" and len(call.arguments) == 1:
        receiver = call.callee.object
    else:
        return None
    return receiver if receiver.type == "Identifier" else None


def properties_read(call: Node) -> set[str] | None:
    """None, unless the result is only ever read, property by property, before its function returns."""
    function = call.function
    if function is None or function.type not in FUNCTIONS or function.generator:
        return None
    target = call.parent.id if call.parent.type == "VariableDeclarator" else None
    if target is None:
        names = [_name_read(call)]
    elif target.type == "ObjectPattern":
        names = [key_name(entry) for entry in target.properties]
    elif target.binding is not None and target.binding.kind == "const":
        names = [_name_read(use) if use.function is function else None for use in target.binding.references]
    else:
        return None
    return None if None in names else {name for name in names if name is not None}


def _name_read(value: Node) -> str | None:
    """The name in `value.name`, where that is neither called, written nor deleted."""
    member = value.parent
    name = member_name(member)
    if name is None or is_written(member):
        return None
    if member.parent.type == "ChainExpression":
        member = member.parent
    user = member.parent
    if user.type == "UnaryExpression":
        return None if user.operator == "delete" else name
    return None if member is getattr(user, "callee", None) or member is getattr(user, "tag", None) else name

"""Small questions about one node."""

from onbar.linker.estree import Node

ANY = "[]"
"""The name of a property whose key is computed."""
EQUALITY = frozenset(("===", "==", "!==", "!="))
ORDERING = frozenset(("<", "<=", ">", ">="))


def key_name(node: Node) -> str:
    """The property that a member expression reads, or that an object's or a class's entry defines."""
    key = node.property if node.type == "MemberExpression" else node.key
    if key.type == "Literal":
        return str(key.value)
    if key.type == "PrivateIdentifier":
        return f"#{key.name}"
    return str(key.name) if key.type == "Identifier" and not node.computed else ANY


def method_name(node: Node) -> str | None:
    """The `name` of a call `value.name(…)`."""
    is_method = node.type == "CallExpression" and node.callee.type == "MemberExpression"
    return key_name(node.callee) if is_method else None


def is_operator(node: Node, *operators: str) -> bool:
    return getattr(node, "operator", None) in operators


def is_undefined(node: Node) -> bool:
    return node.type == "Identifier" and node.name == "undefined" and node.binding is None


def truth(node: Node | None) -> bool | None:
    """Whether a literal, or a value left out, counts as true. None for anything else."""
    if node is None or is_undefined(node):
        return False
    return bool(node.value) if node.type == "Literal" else None

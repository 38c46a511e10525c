"""Finds option objects that never change, so that the runtime reads each once and not on every bar."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from onbar.linker.estree import FUNCTIONS, Node
from onbar.linker.module import Module
from onbar.linker.scopes import is_written


@dataclass(frozen=True)
class ConstantOptions:
    receiver: str
    """The variable that may be ctx."""
    argument: Node
    literal: str
    transient: bool
    """The call's result is only ever read, property by property, before its function returns."""


def constant_options(module: Module) -> Iterator[ConstantOptions]:
    # A variable that changes could be ctx when it is tested, yet not have been when the call began.
    is_steady = cache(lambda binding: binding.kind != "import" and not binding.writes)
    for call in module.nodes("CallExpression"):
        receiver = _receiver(call)
        if receiver is None or receiver.binding is None or not is_steady(receiver.binding):
            continue
        values = _literal_values(call.arguments[-1])
        if values is not None:
            yield ConstantOptions(receiver.name, call.arguments[-1], json.dumps(values), _is_transient(call))


def _member_name(node: Node) -> str | None:
    is_plain = node.type == "MemberExpression" and not node.computed and node.property.type == "Identifier"
    return node.property.name if is_plain else None


def _receiver(call: Node) -> Node | None:
    """X, in `X.session(one)` and `X.ta.name(one, or more)`."""
    name = _member_name(call.callee)
    # `constructor` is Object, which would hand the shared options to the script.
    if name not in (None, "constructor") and call.arguments and _member_name(call.callee.object) == "ta":
        receiver: Node = call.callee.object.object
    elif name == "session" and len(call.arguments) == 1:
        receiver = call.callee.object
    else:
        return None
    return receiver if receiver.type == "Identifier" else None


def _literal_values(argument: Node) -> dict[str, Any] | None:
    if argument.type != "ObjectExpression":
        return None
    values = {}
    for entry in argument.properties:
        if entry.type != "Property" or entry.computed:
            return None
        key = entry.key.name if entry.key.type == "Identifier" else getattr(entry.key, "value", None)
        is_list = entry.value.type == "ArrayExpression"
        items = entry.value.elements if is_list else [entry.value]
        if not isinstance(key, str) or not all(item and item.type == "Literal" for item in items):
            return None
        values[key] = [item.value for item in items] if is_list else entry.value.value
    return None if "__proto__" in values else values


def _is_transient(call: Node) -> bool:
    function = call.function
    if function is None or function.type not in FUNCTIONS or function.generator:
        return False
    if _is_only_read(call):
        return True
    declarator = call.parent
    if declarator.type != "VariableDeclarator":
        return False
    target = declarator.id
    if target.type == "ObjectPattern":
        return all(entry.type == "Property" for entry in target.properties)
    return (
        target.binding is not None
        and target.binding.kind == "const"
        and all(use.function is function and _is_only_read(use) for use in target.binding.references)
    )


def _is_only_read(value: Node) -> bool:
    """Whether this is the `value` of `value.name`, and that is neither called, written nor deleted."""
    member = value.parent
    if _member_name(member) is None or is_written(member):
        return False
    if member.parent.type == "ChainExpression":
        member = member.parent
    user = member.parent
    if user.type == "UnaryExpression":
        return bool(user.operator != "delete")
    return member is not getattr(user, "callee", None) and member is not getattr(user, "tag", None)

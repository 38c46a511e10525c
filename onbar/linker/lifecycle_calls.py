"""Finds `X.lifecycle({ outputId, at })` where only some lists are read, so that the others are not copied."""

from dataclasses import dataclass

from onbar.linker.estree import Node
from onbar.linker.uses import key_name, member_name, properties_read

_LISTS = ("carried", "created", "ended", "active")


@dataclass(frozen=True)
class LifecycleCall:
    owner: Node
    output_id: Node
    at: Node
    lists: int
    """A bit for each list that is read, with `carried` the lowest."""


def lifecycle_call(call: Node, code: str) -> LifecycleCall | None:
    if member_name(call.callee) != "lifecycle" or len(call.arguments) != 1:
        return None
    options, part = call.arguments[0], call.callee
    if options.type != "ObjectExpression" or list(map(key_name, options.properties)) != ["outputId", "at"]:
        return None
    if code.find("?.", call.start, options.start) >= 0 or not all(map(_stands_alone, options.properties)):
        return None
    # Only a plain chain of names, with no parentheses, can be moved into an argument as it stands.
    while member_name(part) and part.start == call.start:
        part = part.object
    names = properties_read(call)
    if part.type != "Identifier" or part.start != call.start or names is None or not names <= set(_LISTS):
        return None
    output_id, at = (entry.value for entry in options.properties)
    return LifecycleCall(call.callee.object, output_id, at, sum(1 << _LISTS.index(name) for name in names))


def _stands_alone(entry: Node) -> bool:
    """Unlike a method, or a shorthand for an import, which may be rewritten as a whole property."""
    value = entry.value
    is_import = entry.shorthand and value.binding is not None and value.binding.kind == "import"
    return value.type != "FunctionExpression" and not is_import

"""Whether a definition can ask how its items stood on an earlier bar. If not, the engine keeps no copies."""

from collections.abc import Iterable

from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.optimizations.uses import key_name, member_name


def can_read_past_items(modules: Iterable[Module]) -> bool:
    """Code that hides the name from this is told so by the engine, and never given a wrong answer."""
    return any(map(_can_read, modules))


def _can_read(module: Module) -> bool:
    names = (node for node in module.nodes("Identifier") if node.name == "lifecycle")
    return (
        any(node.binding is None and not _asks_about_now(node.parent) for node in names)
        or any(key_name(node) == "lifecycle" for node in module.nodes("Property"))
        or any(node.value == "lifecycle" for node in module.nodes("Literal"))
        or any(node.cooked == "lifecycle" for node in module.nodes("TemplateElement"))
        or any(node.computed and _may_own_items(node.object) for node in module.nodes("MemberExpression"))
    )


def _asks_about_now(member: Node) -> bool:
    """Whether this is the callee of `….lifecycle({ …, at: ctx.time })`."""
    call = member.parent
    if call.type != "CallExpression" or call.callee is not member or not call.arguments:
        return False
    options = call.arguments[0]
    if options.type != "ObjectExpression" or not all(map(key_name, options.properties)):
        return False
    times = (_initial(entry.value) for entry in options.properties if key_name(entry) == "at")
    return all(member_name(time) == "time" and _is_ctx(time.object) for time in times)


def _is_ctx(node: Node) -> bool:
    binding = node.binding
    if binding is None or binding.kind != "param":
        return False
    function = binding.identifier.parent
    return binding.name == "ctx" or getattr(getattr(function, "id", None), "name", None) == "onBar"


def _may_own_items(node: Node) -> bool:
    """Whether this is spelled like `ctx.outputs`, or like a dependency's handle."""
    node = _initial(node)
    if node.type == "MemberExpression":
        return member_name(node) == "outputs" or member_name(node.object) == "deps"
    return bool(node.type == "Identifier" and node.name == "outputs")


def _initial(node: Node) -> Node:
    """The value of a constant that is declared in the same function, or else the node itself."""
    binding = node.binding
    if binding and binding.kind == "const" and node.function and binding.identifier.function is node.function:
        declarator = binding.identifier.parent
        # A generator can be resumed on a later bar.
        is_same_bar = not getattr(node.function, "generator", True)
        if is_same_bar and declarator.type == "VariableDeclarator" and declarator.init:
            value: Node = declarator.init
            return value
    return node

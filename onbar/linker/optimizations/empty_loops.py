"""A list of `lifecycle` is empty on most bars, and a loop costs more to start than the call."""

from collections.abc import Iterator

from onbar.linker.edits import Edit, Replace, wrap
from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.optimizations.uses import member_name
from onbar.linker.rewriting import Rewriting


def skip_empty_loops(program: Rewriting, module: Module) -> Iterator[Edit]:
    items = f"{program.prefix}items"
    for loop in module.nodes("ForOfStatement"):
        if name := lifecycle_loop_variable(loop):
            head = f"if ({items} !== {program.hook('noItems')}) for (const {name} of {items})"
            yield wrap(loop, "{", "}")
            yield Replace(loop.start, loop.right.start, f"const {items} = (")
            yield Replace(loop.right.end, loop.body.start, f"); {head} ")


def lifecycle_loop_variable(loop: Node) -> str | None:
    """The `x` of a statement `for (const x of ….lifecycle(…).name)` that can be put in a block of its own."""
    if loop.type != "ForOfStatement" or loop.parent.type != "BlockStatement" or not member_name(loop.right):
        return None
    call, left = loop.right.object, loop.left
    if call.type != "CallExpression" or member_name(call.callee) != "lifecycle":
        return None
    if (
        left.type != "VariableDeclaration"
        or left.kind != "const"
        or left.declarations[0].id.type != "Identifier"
    ):
        return None
    variable = left.declarations[0].id
    # There it could not be read yet, and must not come to mean an outer variable.
    is_read_early = any(use.start < loop.body.start for use in variable.binding.references)
    return None if is_read_early else str(variable.name)

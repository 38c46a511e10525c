"""Finds option objects that never change, so that the runtime reads each once and not on every bar."""

import json
from collections.abc import Iterator
from typing import Any

from onbar.linker.edits import Edit, wrap
from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.optimizations.shapes import Shapes
from onbar.linker.optimizations.uses import key_name, options_receiver, properties_read
from onbar.linker.optimizations.variables import Variables
from onbar.linker.rewriting import Rewriting

_LEAST_STEPS = 5000


def read_options_once(program: Rewriting, module: Module) -> Iterator[Edit]:
    variables = Variables(program)
    shapes = Shapes(variables, _LEAST_STEPS + len(module.text) // 4)
    local_literals: list[Node] = []
    for call in module.nodes("CallExpression"):
        receiver = options_receiver(call)
        binding = receiver and receiver.binding
        # A variable that changes could be ctx when it is tested, yet not have been when the call began.
        if not binding or binding.kind == "import" or variables.uses(binding) is None:
            continue
        for argument in call.arguments:
            values = _literal_values(argument)
            shape = shapes.of_options(argument, binding) if values is None else None
            if values is None and shape is None:
                continue
            # A session that is read on the spot, and not kept, needs no copy.
            is_transient = json.dumps(properties_read(call) is not None)
            name, ctx = program.new_name("options"), program.hook("ctx")
            if shape is None:
                made = f"{program.hooks}.constant({json.dumps(values)}, {is_transient})"
                program.preamble.own(f"const {name} = {made};\n")
                yield wrap(argument, f"{binding.name} === {ctx} ? {name} : ", "")
                continue
            # The values are known only at the first call, which keeps a copy for the later ones.
            copy = f"{program.hooks}.constantCopy(given, {json.dumps(shape)}, {is_transient})"
            keep = f"(receiver, given) => receiver === {ctx} && ({name} = {copy}) || given"
            program.preamble.own(f"var {name}; const {name}keep = {keep};\n")
            yield wrap(argument, f"{binding.name} === {ctx} && {name} || {name}keep({binding.name}, ", ")")
            if receiver and variables.is_ctx(receiver):
                local_literals += shapes.local_literals(argument, binding)
    # Nothing changes or compares these objects, so the first one can stand for all the later ones.
    for literal in dict.fromkeys(local_literals):
        name = program.new_name("local")
        program.preamble.own(f"var {name};\n")
        yield wrap(literal, f"{name} || ({name} = ", ")")


def _literal_values(argument: Node, *, is_outermost: bool = True) -> dict[str, Any] | None:
    """Lists may hold objects one level deep, as a session's breaks are."""
    if argument.type != "ObjectExpression":
        return None
    values = {}
    for entry in argument.properties:
        key = key_name(entry)
        if key is None:
            return None
        is_list = entry.value.type == "ArrayExpression"
        items = []
        for item in entry.value.elements if is_list else [entry.value]:
            if item and item.type == "Literal":
                items.append(item.value)
            elif item and is_list and is_outermost and (inner := _literal_values(item, is_outermost=False)):
                items.append(inner)
            else:
                return None
        values[key] = items if is_list else items[0]
    return None if "__proto__" in values else values

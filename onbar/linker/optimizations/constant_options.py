"""Finds option objects that never change, so that the runtime reads each once and not on every bar."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from onbar.linker.edits import Edit, wrap
from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.optimizations.uses import key_name, member_name, properties_read
from onbar.linker.rewriting import Rewriting


@dataclass(frozen=True)
class ConstantOptions:
    receiver: str
    """The variable that may be ctx."""
    argument: Node
    literal: str
    transient: bool
    """The call's result is only ever read, property by property, before its function returns."""


def read_options_once(program: Rewriting, module: Module) -> Iterator[Edit]:
    for options in constant_options(module):
        name, transient = program.new_name("options"), json.dumps(options.transient)
        program.preamble.own(f"const {name} = {program.hooks}.constant({options.literal}, {transient});\n")
        yield wrap(options.argument, f"{options.receiver} === {program.hook('ctx')} ? {name} : ", "")


def constant_options(module: Module) -> Iterator[ConstantOptions]:
    # A variable that changes could be ctx when it is tested, yet not have been when the call began.
    is_steady = cache(lambda binding: binding.kind != "import" and not binding.writes)
    for call in module.nodes("CallExpression"):
        receiver = _receiver(call)
        if receiver is None or receiver.binding is None or not is_steady(receiver.binding):
            continue
        values = _literal_values(call.arguments[-1])
        if values is not None:
            transient = properties_read(call) is not None
            yield ConstantOptions(receiver.name, call.arguments[-1], json.dumps(values), transient)


def _receiver(call: Node) -> Node | None:
    """X, in `X.session(one)` and `X.ta.name(one, or more)`."""
    name = member_name(call.callee)
    # `constructor` is Object, which would hand the shared options to the script.
    if name not in (None, "constructor") and call.arguments and member_name(call.callee.object) == "ta":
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
        key = key_name(entry)
        if key is None:
            return None
        is_list = entry.value.type == "ArrayExpression"
        items = entry.value.elements if is_list else [entry.value]
        if not all(item and item.type == "Literal" for item in items):
            return None
        values[key] = [item.value for item in items] if is_list else entry.value.value
    return None if "__proto__" in values else values

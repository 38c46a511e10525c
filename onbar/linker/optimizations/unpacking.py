"""Finds calls to ctx that make an object only to have it taken apart, and passes the values instead.

Making an object, and checking its names, is most of what such a call costs. The source cannot always tell
that the receiver is ctx, so each call goes through an adapter, which makes the call as it was written for
any other receiver.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from onbar.core.output_kinds import ITEM_KINDS, OUTPUT_KINDS
from onbar.linker.edits import Edit, Replace, Wrap, wrap
from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.optimizations.empty_loops import lifecycle_loop_variable
from onbar.linker.optimizations.uses import key_name, member_name, properties_read
from onbar.linker.optimizations.variables import Variables
from onbar.linker.rewriting import Rewriting

# The hooks take the values in these orders.
_OPTIONS = {
    "emit": ("label", "subtitle", "price", "start"),
    **{kind: tuple(field.name for field in OUTPUT_KINDS[kind].fields) for kind in ITEM_KINDS},
}
_LISTS = {"carried", "created", "ended", "active"}
_BAR_FIELDS = {"time", "open", "high", "low", "close", "volume"}
_MOST_BAR_FIELDS = 3
_MOST_VALUES = 32
# These take their `name` from the property that holds them, so they must stay in their literal.
_TAKE_A_NAME = ("FunctionExpression", "ArrowFunctionExpression", "ClassExpression")


@dataclass(frozen=True)
class Unpacked:
    values: list[Node]
    """The receiver, and then the other expressions, in the order of the source."""
    body: str
    """The adapter's body. It gets the values as v0, v1 and so on, and sees `ctx` and `hooks`."""
    state: str = ""
    """Declarations that last from one call to the next."""


def unpack_calls(program: Rewriting, module: Module) -> Iterator[Edit]:
    variables = Variables(program)
    for call in module.nodes("CallExpression"):
        found = _unpack(call, module.text)
        if found is None:
            continue
        program.replaced.add(call)
        values, name, adapter = found.values, call.callee.property.start, program.new_name("call")
        parameters = ", ".join(f"v{number}" for number in range(len(values)))
        maker = f"(ctx, hooks) => {{ {found.state} return ({parameters}) => {found.body}; }}"
        code = f"const {adapter} = ({maker})({program.hooks}.ctx, {program.hooks});\n"
        program.preamble.standing_for(module.source, name, code)
        # The span stops short of the call's end, so that any wrap of the whole call goes outside it.
        yield Wrap(call.start, values[-1].end, f"{adapter}((", "", name)
        yield from _look_up_method_first(program, variables, module, call, values)
        for value, following in pairwise(values):
            yield Replace(value.end, following.start, "), (")
        yield Replace(values[-1].end, call.end, "))")


def _look_up_method_first(
    program: Rewriting, variables: Variables, module: Module, call: Node, values: list[Node]
) -> Iterator[Edit]:
    """JavaScript looks a method up before it evaluates the arguments, and an adapter only after.

    So a receiver of the script's own is swapped for an object that holds the method as it was found.
    """
    receiver, owner, name = values[0], call.callee.object, call.callee.property.name
    ctx = receiver.object if name == "lifecycle" and member_name(receiver) == "outputs" else receiver
    if variables.is_ctx(ctx) or all(value.type == "Literal" for value in values[1:]):
        return
    holder = f"{{ {name}: (...values) => Reflect.apply(method, owner, values) }}"
    path, holder = ("", holder) if owner is receiver else (".outputs", f"{{ outputs: {holder} }}")
    find, held = program.new_name("find"), program.variable("receiver", "null")
    lookup = f"const {find} = (receiver) => {{ const owner = receiver{path}, method = owner.{name};"
    program.preamble.standing_for(module.source, call.start, lookup)
    program.preamble.standing_for(module.source, call.callee.property.start, f" return {holder}; }};\n")
    is_runtimes = f"({held} = ", f") === {program.hook('ctx')}"
    if name == "lifecycle":
        is_runtimes = f"{program.hook('listers')}.has({held} = ", ")"
    yield wrap(receiver, is_runtimes[0], f"{is_runtimes[1]} ? {held} : {find}({held})")


def _unpack(call: Node, code: str) -> Unpacked | None:
    name, arguments = member_name(call.callee), call.arguments
    if name is None or not arguments or any(each.type == "SpreadElement" for each in arguments):
        return None
    owner = call.callee.object
    if not _is_plain_chain(owner, call) or code.find("?.", call.start, arguments[0].start) >= 0:
        return None
    if name == "lifecycle" and len(arguments) == 1:
        return _lifecycle(call, owner)
    if name == "bar" and len(arguments) == 1:
        return _bar(call, owner)
    if name == "emit" and len(arguments) == 2:
        return _emit(call, owner)
    if name in ITEM_KINDS and len(arguments) == 2 and member_name(owner) == "outputs":
        return _item(call, owner.object, name)
    return None


def _is_plain_chain(node: Node, call: Node) -> bool:
    """Only names and dots, with no parentheses, can be moved into an argument as they stand."""
    while member_name(node) and node.start == call.start:
        node = node.object
    return bool(node.type == "Identifier" and node.start == call.start)


def _fields(literal: Node) -> dict[str, Node] | None:
    if literal.type != "ObjectExpression" or len(literal.properties) > _MOST_VALUES:
        return None
    fields: dict[str, Node] = {}
    for entry in literal.properties:
        name = key_name(entry)
        if (
            name is None
            or name in fields
            or name == "__proto__"
            or not (name.isascii() and name.isidentifier())
        ):
            return None
        # A shorthand for an import may be rewritten as a whole property.
        is_import = entry.shorthand and entry.value.binding and entry.value.binding.kind == "import"
        if is_import or entry.value.type in _TAKE_A_NAME:
            return None
        fields[name] = entry.value
    return fields


class _Values:
    """Gives each expression the name of its parameter. They must be taken in the order of the source."""

    def __init__(self, *first: Node) -> None:
        self.nodes = list(first)

    def take(self, fields: dict[str, Node]) -> dict[str, str]:
        self.nodes += fields.values()
        return {name: f"v{number}" for number, name in enumerate(fields, len(self.nodes) - len(fields))}

    def memo(self) -> tuple[str, str, str]:
        """Three pieces of code: a test that this call repeats the last one with nothing changed since, the
        statements that record this call, and the declarations that both need.
        """
        numbers = range(1, len(self.nodes))
        is_same = " && ".join(f"v{number} === last{number}" for number in numbers)
        note = "".join(f"last{number} = v{number}; " for number in numbers)
        state = f"const {{ effects }} = hooks; let seen = 0, {', '.join(f'last{n}' for n in numbers)};"
        return f"seen === effects.stamp && {is_same}", f"{note}seen = effects.stamp;", state


def _literal(fields: dict[str, str]) -> str:
    return f"{{ {', '.join(f'{name}: {value}' for name, value in fields.items())} }}"


def _result(fields: dict[str, str], *, can_reuse: bool) -> tuple[str, str]:
    """An expression for an object with these fields, and the state that it needs."""
    if not can_reuse:
        return _literal(fields), ""
    writes = "".join(f"reused.{name} = {value}, " for name, value in fields.items())
    return f"({writes}reused)", f"const reused = {_literal(dict.fromkeys(fields, '0'))};"


def _in_order(call: str, fields: dict[str, str]) -> str:
    return ", ".join(fields.get(name, "void 0") for name in _OPTIONS[call])


def _lifecycle(call: Node, owner: Node) -> Unpacked | None:
    fields, read = _fields(call.arguments[0]), properties_read(call)
    if not fields or fields.keys() != {"outputId", "at"} or not read or not read <= _LISTS:
        return None
    values = _Values(owner)
    given = values.take(fields)
    # A list that is only looped over never reaches the definition, so an empty one can be shared.
    loop = call.parent.parent
    is_looped = bool(lifecycle_loop_variable(loop)) and loop.right is call.parent
    asked = f"{given['outputId']}, {given['at']}"
    lists = {name: f'list({asked}, "{name}", {json.dumps(is_looped)})' for name in sorted(read)}
    result, state = _result(lists, can_reuse=call.parent.type == "MemberExpression")
    body = "if (v0 !== owner) list = hooks.listers.get((owner = v0)); "
    body += f"return list ? {result} : v0.lifecycle({_literal(given)});"
    return Unpacked(values.nodes, f"{{ {body} }}", f"let owner, list; {state}")


def _bar(call: Node, owner: Node) -> Unpacked | None:
    read = properties_read(call)
    if not read or not read <= _BAR_FIELDS or len(read) > _MOST_BAR_FIELDS:
        return None
    # With a fixed n, another call through here on the same bar would write the same values.
    can_reuse = call.parent.type == "MemberExpression" or call.arguments[0].type == "Literal"
    result, state = _result({name: f"hooks.{name}Ago(v1)" for name in sorted(read)}, can_reuse=can_reuse)
    return Unpacked([owner, call.arguments[0]], f"v0 === ctx ? {result} : v0.bar(v1)", state)


def _item(call: Node, receiver: Node, kind: str) -> Unpacked | None:
    fields = _fields(call.arguments[1])
    if fields is None or not fields.keys() <= set(_OPTIONS[kind]):
        return None
    values = _Values(receiver, call.arguments[0])
    given = values.take(fields)
    direct = f"hooks.{kind}(v1, {_in_order(kind, given)})"
    as_written = f"v0.outputs.{kind}(v1, {_literal(given)})"
    if "key" not in given or "data" in given:
        return Unpacked(values.nodes, f"v0 === ctx ? {direct} : {as_written}")
    # A level is usually drawn again on every bar. While no item has changed, the same call does nothing.
    is_repeat, note, state = values.memo()
    body = (
        f"if (v0 !== ctx) return {as_written}; if ({is_repeat}) return; {direct}; "
        f"if ({given['key']} !== void 0) {{ {note} }}"
    )
    return Unpacked(values.nodes, f"{{ {body} }}", state)


def _emit(call: Node, receiver: Node) -> Unpacked | None:
    fields = _fields(call.arguments[1])
    if fields is None or not fields.keys() <= {*_OPTIONS["emit"], "payload"}:
        return None
    values = _Values(receiver, call.arguments[0])
    given: dict[str, str] = {}
    payload: dict[str, str] = {}
    for name, value in fields.items():
        if name != "payload":
            given |= values.take({name: value})
            continue
        inner = _fields(value)
        if not inner:
            return None
        payload = values.take(inner)
        given[name] = _literal(payload)
    names = sorted(payload)
    listed = f"{json.dumps(','.join(names))}, [{', '.join(payload[name] for name in names)}]"
    direct = f"hooks.emit(v1, {_in_order('emit', given)}, {listed})"
    as_written = f"v0.emit(v1, {_literal(given)})"
    if "subtitle" in given:
        return Unpacked(values.nodes, f"v0 === ctx ? {direct} : {as_written}")
    # With oncePer, the same emit is usually repeated for as long as its condition holds.
    is_repeat, note, state = values.memo()
    body = (
        f"if (v0 !== ctx) return {as_written}; if ({is_repeat}) return event.suppressed++, false; "
        f"if ({direct}) return true; {note} event = effects.lastSuppressed; return false;"
    )
    return Unpacked(values.nodes, f"{{ {body} }}", f"{state} let event;")

"""Finds the functions that only compare a price of the bar with an edge of an item.

The runtime need not call such an `invalidateWhen` for each item on each bar. It recognises one by its exact
source, which says all that the function does, since it reads nothing but its parameters. If another pass
than tracing edits the function, the source differs, and the function is called.
"""

import json
from collections.abc import Iterator

from onbar.linker.edits import Edit
from onbar.linker.estree import FUNCTIONS, Binding, Node
from onbar.linker.module import Module
from onbar.linker.optimizations.uses import key_name, member_name
from onbar.linker.rewriting import Rewriting

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_PRICES = ("open", "high", "low", "close")
_EDGES = ("price", "top", "bottom")
_MOST_CHARS = 2000

# The index of a parameter, and the name of the property that is read from it.
_Field = tuple[int, str]


def describe_comparisons(program: Rewriting, module: Module) -> Iterator[Edit]:
    for function in module.nodes(*sorted(FUNCTIONS)):
        if function.end - function.start < _MOST_CHARS and (comparison := _comparison(function)):
            holder = function.parent
            # A method's source begins with its key, and the function's own span with its parameters.
            is_method = function.type == "FunctionExpression" and module.text[function.start] == "("
            start = holder.start if is_method else function.start
            program.replaced.update(function.walk())
            source = json.dumps(module.text[start : function.end])
            program.preamble.own(f"{program.hooks}.comparisons.set({source}, {json.dumps(comparison)});\n")
    yield from ()


def _comparison(function: Node) -> dict[str, str] | None:
    if len(function.params) != 2 or function.generator or getattr(function, "async"):
        return None
    fields: dict[Binding | None, _Field] = {}
    parameters = {each.binding: index for index, each in enumerate(function.params) if each.binding}

    def field(node: Node) -> _Field | None:
        name = member_name(node)
        if name and node.object.binding in parameters:
            return parameters[node.object.binding], name
        return fields.get(node.binding)

    def declare(target: Node, value: _Field | None) -> bool:
        if value is None or target.binding is None or value[1] not in (_PRICES, _EDGES)[value[0]]:
            return False
        fields[target.binding] = value
        return True

    def destructure(pattern: Node, index: int) -> bool:
        return pattern.type == "ObjectPattern" and all(
            (name := key_name(entry)) and declare(entry.value, (index, name)) for entry in pattern.properties
        )

    if not all(each.binding or destructure(each, index) for index, each in enumerate(function.params)):
        return None
    statements = list(function.body.body) if function.body.type == "BlockStatement" else [function.body]
    while statements and statements[0].type == "VariableDeclaration" and statements[0].kind != "var":
        for each in statements.pop(0).declarations:
            if each.init and each.init.binding in parameters:
                is_field = destructure(each.id, parameters[each.init.binding])
            else:
                is_field = each.init and declare(each.id, field(each.init))
            if not is_field:
                return None
    test = _verdict(statements)
    if test is None or test.type != "BinaryExpression" or test.operator not in _MIRRORED:
        return None
    left, right = field(test.left), field(test.right)
    if left is None or right is None:
        return None
    (first, price), (second, edge) = sorted((left, right))
    if (first, second) != (0, 1) or price not in _PRICES or edge not in _EDGES:
        return None
    operator = test.operator if left[0] == 0 else _MIRRORED[test.operator]
    return {"price": price, "operator": operator, "edge": edge}


def _verdict(statements: list[Node]) -> Node | None:
    """The test in `test`, `return test`, `test ? true : false` or `if (test) return true; return false`."""
    if statements and statements[0].type == "IfStatement":
        choice, *rest = statements
        otherwise = [choice.alternate] if choice.alternate else rest
        is_false = not otherwise or _is_literal(_returned(otherwise), False)
        is_whole = not (choice.alternate and rest)
        return (
            choice.test
            if is_whole and is_false and _is_literal(_returned([choice.consequent]), True)
            else None
        )
    is_expression = len(statements) == 1 and statements[0].type.endswith("Expression")
    value = statements[0] if is_expression else _returned(statements)
    if value is None or value.type != "ConditionalExpression":
        return value
    return value.test if _is_literal(value.consequent, True) and _is_literal(value.alternate, False) else None


def _returned(statements: list[Node]) -> Node | None:
    if len(statements) == 1 and statements[0].type == "BlockStatement":
        statements = statements[0].body
    return (
        statements[0].argument if len(statements) == 1 and statements[0].type == "ReturnStatement" else None
    )


def _is_literal(node: Node | None, value: bool) -> bool:
    return node is not None and node.type == "Literal" and node.value is value

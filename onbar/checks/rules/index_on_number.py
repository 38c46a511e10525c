"""A number is indexed, as Pine Script's `close[1]` is.

A price or a `ta` value is one number and has no history, so `x[1]` is `undefined`, and every comparison
with it is false. Read earlier bars with `ctx.bar(n)`, and earlier `ta` values with `{ ago: n }`. Declare a
value of your own with `series.declare`, and read its `.ago(n)`. The same goes for a condition, a stream, a
timeframe handle, and a series itself.

```js
const rsi = ctx.ta.rsi(14);
if (rsi > 30 && rsi[1] <= 30) ctx.emit("turn", { label: "Turn" }); // write ctx.ta.rsi(14, { ago: 1 })
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.cells import ApiValue
from onbar.checks.analysis.code import Code
from onbar.checks.analysis.language import Member, member_at
from onbar.checks.analysis.origins import Origin
from onbar.checks.analysis.syntax import ANY, EQUALITY, ORDERING, is_operator, key_name, method_name
from onbar.checks.finding import Finding
from onbar.linker.estree import FUNCTIONS, Node, is_written

_NUMBER, _BOOLEAN, _SERIES = "a number", "true or false", "a series"
_WITHOUT_HISTORY = {
    "number": _NUMBER,
    "boolean": _BOOLEAN,
    "Series": _SERIES,
    "Stream": "a stream",
    "TimeframeHandle": "a timeframe handle",
}
_NUMERIC_GLOBALS = ("Math.", "Number()", "parseFloat()", "parseInt()")
_HANDLES = ("timeframes.use()", "symbols.use()")
_PRICES = ("time", "open", "high", "low", "close", "volume")
_BLOCKS = ("Program", "BlockStatement", "ExportNamedDeclaration")
_MAX_DEPTH = 4


def check(code: Code) -> Iterator[Finding]:
    for node in code.dataflow.nodes("MemberExpression"):
        name = key_name(node)
        if not (name.isdigit() or name == ANY) or is_written(node):
            continue
        found = _origin_without_history(code, node.object)
        if found is None or _has_type_test(code, node):
            continue
        if name == ANY and _may_be_field_name(code, node.property, found[1]):
            continue
        origin, what = found
        if what == _SERIES:
            message = f"a series has no index, so {code.brief(node)} is undefined"
            yield Finding(
                node.property, message, f"write {code.brief(node.object)}.ago({code.brief(node.property)})"
            )
            continue
        message = f"{code.brief(node.object)} is {what}, not a series, so {code.brief(node)} is undefined"
        repair = _repair(code, origin.node or node.object, code.brief(node.property))
        if any(binding.kind == "param" for binding in origin.through):
            repair = f"pass the earlier value as an argument of its own: {repair}"
        yield Finding(node.property, message, repair)


def _origin_without_history(code: Code, use: Node, depth: int = 0) -> tuple[Origin, str] | None:
    """Where a value that cannot be indexed comes from, and what it is."""
    origins = [
        each for each in code.origins.of(use) if not (_is_nullish(each.node) or _is_omitted(code, each))
    ]
    kinds = [(origin, _kind(code, origin.node, depth)) for origin in origins if origin.node]
    found = [(origin, what) for origin, what in kinds if what]
    if len(found) == len(kinds) < len(origins) and (what := _declared_kind(code, use)):
        # A member of something that is kept in ctx.accum has no expression as its origin.
        return Origin(use, use), what
    # A literal is often only a placeholder, as in `let levels = 0` or `(list || 0)[1]`.
    computed = [each for each in found if each[0].node and each[0].node.type != "Literal"]
    if len(found) == len(origins):
        return next(iter(computed), None)
    is_optional = use.parent.parent.type in ("ChainExpression", "LogicalExpression")
    if depth or is_optional:
        return None
    return next((each for each in computed if each[0].is_certain and not code.tests_of(each[0], use)), None)


def _is_nullish(node: Node | None) -> bool:
    if node is None:
        return False
    if node.type == "Identifier":
        is_unset = node.parent.type == "VariableDeclarator" and node.parent.parent.parent.type in _BLOCKS
        return is_unset or (node.binding is None and node.name in ("undefined", "NaN"))
    return node.type == "Literal" and node.value is None


def _is_omitted(code: Code, origin: Origin) -> bool:
    """Whether it is a parameter that the helper's call leaves out, as `nz(x)` does its replacement."""
    param = origin.node
    if param is None or param.parent.type not in FUNCTIONS or param not in param.parent.params:
        return False
    calls = [call for call in origin.within if param.parent in code.dataflow.graph.callees[call]]
    return (
        param.type != "RestElement"
        and bool(calls)
        and len(calls[-1].arguments) <= param.parent.params.index(param)
        and method_name(calls[-1]) not in ("apply", "call")
        and not any(each.type in ("SpreadElement", *FUNCTIONS) for each in calls[-1].arguments)
    )


def _kind(code: Code, node: Node, depth: int) -> str | None:
    if is_operator(node, "!", *EQUALITY, *ORDERING):
        return _BOOLEAN
    if node.type == "Literal":
        return {bool: _BOOLEAN, int: _NUMBER, float: _NUMBER}.get(type(node.value))
    if node.type == "BinaryExpression" and node.operator == "+":
        # With a string on either side, the sum is a string.
        sides = node.children() if depth < _MAX_DEPTH else []
        are_numbers = (
            _kind(code, side, depth)
            if side.type == "Literal"
            else _origin_without_history(code, side, depth + 1)
            for side in sides
        )
        return _NUMBER if sides and all(are_numbers) else None
    if is_operator(node, "-", "+", "*", "/", "%", "**", "++", "--", "-=", "*=", "/="):
        return _NUMBER
    return _declared_kind(code, node)


def _declared_kind(code: Code, node: Node) -> str | None:
    kinds = set()
    for value in code.dataflow.heap.cell(node).values:
        if not isinstance(value, ApiValue):
            return None
        if value.path.startswith(_NUMERIC_GLOBALS):
            kinds.add(_NUMBER)
        elif not value.path.startswith("ctx.accum"):
            member = member_at(value.path)
            kind = _WITHOUT_HISTORY.get(member.type, "") if member and member.parameters is None else ""
            is_ta_result = member and value.path.endswith("()") and value.path.split(".")[-2:-1] == ["ta"]
            kinds.add(kind or ("one bar's values" if is_ta_result else ""))
    return min(kinds, default=None) or None


def _has_type_test(code: Code, node: Node) -> bool:
    """Whether a condition asks what kind of value it has, as a helper for numbers and lists alike does."""
    for guard in code.conditions.guards(node):
        for part in guard.test.walk():
            code.budget.spend()
            if is_operator(part, "typeof", "instanceof") or method_name(part) == "isArray":
                return True
    return False


def _repair(code: Code, source: Node, ago: str) -> str:
    known = [value for value in code.dataflow.known(source) if not value.path.startswith("ctx.accum")]
    path, call = known[0] if known else ("", None)
    owner, _, name = path.rpartition(".")
    if call and ".ta." in path:
        given = [code.brief(node) for node in call.arguments]
        if call.arguments and call.arguments[-1].type == "ObjectExpression" and "vwap" not in path:
            return f"add ago: {ago} to the options of {code.brief(call)}"
        field = path.rpartition("()")[2]
        return f"write {code.brief(call.callee)}({', '.join([*given, f'{{ ago: {ago} }}'])}){field}"
    if name in _PRICES and owner in ("ctx", "htf"):
        return f"write {owner}.bar({ago}).{name}"
    if name in _PRICES and owner in _HANDLES:
        return f"read the handle's bar({ago}).{name}"
    if path in _HANDLES:
        return f"read the handle's bar({ago})"
    if name == "value" and source.type == "MemberExpression" and member_at(owner) == Member("Series"):
        return f"write {code.brief(source.object)}.ago({ago})"
    if call and call.arguments and name == "value()":
        return f"write {code.brief(call.callee)}({code.brief(call.arguments[0])}, {ago})"
    return (
        'declare it at the top level, const x = series.declare({ id: "x", compute: (ctx) => … }), '
        f"and read x.ago({ago})"
    )


def _may_be_field_name(code: Code, key: Node, indexed: str) -> bool:
    """A handle has fields, so a computed key may well name one, as in `hourly[side]`."""
    return indexed not in (_NUMBER, _BOOLEAN) or any(
        each.text is not None for each in code.origins.texts(key)
    )

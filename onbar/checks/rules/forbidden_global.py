"""The code uses something that the language leaves out.

The same bars must give the same events on every host, so a definition has no clock, no randomness, no locale,
no way to make code and no way out of its sandbox.

| Left out | Instead |
|---|---|
| `Date.now()`, `new Date()`, `Date()`, `performance` | `ctx.time`, `new Date(ctx.time)` |
| `Math.random`, `crypto` | `ctx.random()` |
| The `toLocale…` methods, `Intl` | `ctx.localTime(tz)`, `toFixed` |
| `eval`, `Function`, a function's `constructor` | An ordinary function |
| `async`, `await`, `Promise`, `queueMicrotask`, timers | State in `ctx.accum`, read on a later bar |
| `Proxy`, `WeakRef`, `FinalizationRegistry`, `Atomics`, `SharedArrayBuffer` | Plain objects and arrays |
| `import()`, `import.meta`, `require`, `module`, `exports` | Static `import` and `export` |
| `fetch`, `process`, `window` and the like | Params and dependencies |
| Changing a built-in, as in `Array.prototype.last = …` | A function of your own |
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.analysis.syntax import is_operator, key_name
from onbar.checks.finding import Finding
from onbar.linker.estree import FUNCTIONS, Node, is_written

_CLOCK = "use ctx.time, the bar's opening time, or new Date(ctx.time)"
_LOCALE = "use ctx.localTime(tz) for times, and toFixed for numbers"
_CODE = "write an ordinary function: code cannot be made from text"
_GROUPS = {
    "Date.now performance": _CLOCK,
    "Math.random crypto": "use ctx.random(), which gives the same sequence in every run",
    "Intl": _LOCALE,
    "eval Function WebAssembly": _CODE,
    "Promise Array.fromAsync queueMicrotask setTimeout setInterval setImmediate clearTimeout clearInterval": (
        "a definition is synchronous: keep state in ctx.accum, and act on a later bar"
    ),
    "Proxy": "use a plain object, with getters if need be",
    "WeakRef FinalizationRegistry": "hold an ordinary reference",
    "Atomics SharedArrayBuffer": "use an ordinary array or ArrayBuffer",
    "require module exports": 'use import { name } from "./file.js", and export',
    "structuredClone": "copy with { ...value }, or JSON.parse(JSON.stringify(value))",
    "fetch XMLHttpRequest WebSocket process window document navigator localStorage Buffer Deno Bun global": (
        "a definition sees only its bars: take other input through params.declare or a dependency"
    ),
}
_REPAIRS = {name: repair for names, repair in _GROUPS.items() for name in names.split()}
_LOCALE_METHODS = {
    **dict.fromkeys(("toLocaleString", "toLocaleDateString", "toLocaleTimeString"), _LOCALE),
    "toLocaleLowerCase": "use toLowerCase",
    "toLocaleUpperCase": "use toUpperCase",
}
_BUILT_INS = (
    *("globalThis", "Array", "Object", "Math", "Number", "String", "Date", "JSON", "Map", "Set"),
    *("Function", "RegExp", "Error"),
)


def check(code: Code) -> Iterator[Finding]:
    dataflow = code.dataflow
    for module in code.subject.linked.modules.values():
        for name, references in module.scopes.globals.items():
            for node in references if name in _REPAIRS else ():
                if not _is_only_probed(node):
                    yield Finding(node, f"{name} is not available", _REPAIRS[name])
    for node in dataflow.nodes("MemberExpression"):
        if is_written(node):
            yield from _check_write(code, node)
        elif not _is_only_probed(node):
            yield from _check_read(code, node, node.object, node)
    for pattern in dataflow.nodes("ObjectPattern"):
        for entry in pattern.properties:
            if entry.type == "Property":
                yield from _check_read(code, entry, pattern, entry.value)
    for call in dataflow.calls("Date", "new Date"):
        if call.path == "Date" or not (call.arguments or call.has_more):
            yield Finding(call.node, f"{call.path}() reads the clock, which is not available", _CLOCK)


def _is_only_probed(node: Node) -> bool:
    parent = node.parent
    is_prototype = parent.type == "MemberExpression" and key_name(parent) == "prototype"
    is_harmless = is_prototype or is_operator(parent, "instanceof")
    return is_operator(parent, "typeof") or (is_harmless and getattr(node, "name", None) == "Function")


def _check_read(code: Code, node: Node, owner: Node, value: Node) -> Iterator[Finding]:
    name = key_name(node)
    place = node.property if node.type == "MemberExpression" else node
    if name in _LOCALE_METHODS and not code.dataflow.functions(value):
        yield Finding(place, f"{name} is not available", _LOCALE_METHODS[name])
    elif name == "constructor" and _is_function(code, owner) and _is_called(node):
        yield Finding(place, "a function's constructor is Function, which is not available", _CODE)
    for known in code.dataflow.known(owner):
        member = known.member(name)
        if member and member.path in _REPAIRS:
            yield Finding(node, f"{member.path} is not available", _REPAIRS[member.path])


def _is_called(node: Node) -> bool:
    """Whether it is called, or kept to be called later. Reading `constructor.name` does no harm."""
    return node.parent.type != "MemberExpression" or key_name(node.parent) in ("call", "apply", "bind")


def _is_function(code: Code, node: Node) -> bool:
    if node.type == "MemberExpression" and key_name(node) == "constructor":
        return True
    for known in code.dataflow.known(node):
        is_prototype = known.path in ("Object.getPrototypeOf()", "Reflect.getPrototypeOf()")
        if is_prototype and known.call and any(given.type in FUNCTIONS for given in known.call.arguments[:1]):
            return True
    return node.type in FUNCTIONS or bool(node.binding and node.binding.kind == "function")


def _check_write(code: Code, node: Node) -> Iterator[Finding]:
    for path in code.dataflow.paths(node.object)[:1]:
        if path.removesuffix(".prototype") in _BUILT_INS:
            message = f"a property of {path} is assigned, but built-ins cannot be changed"
            yield Finding(node, message, "use a function or a top-level variable of your own")

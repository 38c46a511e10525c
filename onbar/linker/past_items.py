"""Whether a definition can ask how its items stood on an earlier bar. If not, the engine keeps no copies.

Only `lifecycle` can ask. There are two proofs that it does not, and code that fits neither keeps its past.
"""

from collections import defaultdict
from functools import cache
from typing import Literal

from onbar.linker.estree import FUNCTIONS, Binding, Node
from onbar.linker.linker import Linked
from onbar.linker.module import Module
from onbar.linker.optimizations.uses import key_name, member_name

_Kind = Literal["ctx", "deps", "owner"]
"""An owner has a `lifecycle`: it is `ctx.outputs`, or an indicator's handle."""
_REFLECTION = ("Object", "Reflect", "JSON", "globalThis")
_ARITHMETIC = frozenset(("-", "*", "/", "%", "|", "&", ">>", ">>>", "<<"))


def can_read_past_items(linked: Linked) -> bool:
    if all(map(_cannot_name_lifecycle, linked.modules.values())):
        return False
    try:
        _Trace(linked).run()
    except _UnprovenError:
        return True
    return False


def _cannot_name_lifecycle(module: Module) -> bool:
    """The first proof: the code neither spells the name, nor reads a property whose name it computes."""
    members, entries = module.nodes("MemberExpression"), module.nodes("Property")
    names = {*map(member_name, members), *map(key_name, entries)}
    counters = _counters(module)
    return (
        names.isdisjoint(("lifecycle", "constructor"))
        and module.scopes.globals.keys().isdisjoint(_REFLECTION)
        and all(_is_number(member.property, counters) for member in members if member.computed)
        and not any(entry.computed and entry.parent.type == "ObjectPattern" for entry in entries)
    )


def _counters(module: Module) -> set[Binding]:
    """The variables that start as a number, and change only by ++ and --."""
    declared = (each for each in module.nodes("VariableDeclarator") if each.id.type == "Identifier")
    return {
        binding
        for each in declared
        if (binding := each.id.binding)
        and binding.kind != "var"
        and each.init
        and _is_number(each.init, set())
        if all(write.parent.type == "UpdateExpression" for write in binding.writes)
    }


def _is_number(node: Node, counters: set[Binding]) -> bool:
    """Or a text that holds one."""
    if node.type == "BinaryExpression":
        return node.operator in _ARITHMETIC or (node.operator == "+" and _is_numeral(node.right))
    return _is_numeral(node) or (node.type == "Identifier" and node.binding in counters)


def _is_numeral(node: Node) -> bool:
    return node.type == "Literal" and isinstance(node.value, int | float)


class _UnprovenError(Exception):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _UnprovenError


class _Trace:
    """The second proof: wherever an owner goes, its `lifecycle` is asked only about `ctx.time`."""

    def __init__(self, linked: Linked) -> None:
        assert linked.exports is not None
        assert linked.entry is not None
        self._modules = list(linked.modules.values())
        self._origins = linked.exports.origins
        self._imported_as: dict[object, list[Binding]] = defaultdict(list)
        for binding, origin in self._origins.items():
            self._imported_as[origin.value].append(binding)
        self._exported = {each.origin for module in self._modules for each in module.exports.values()}
        bindings = (node.binding for module in self._modules for node in module.nodes("Identifier"))
        self._var_names = {binding.name for binding in bindings if binding and binding.kind == "var"}
        self._function_in = cache(_function_in)
        self._on_bar = linked.exports.of(linked.entry).get("onBar")
        self._given_ctx: set[Node] = set()
        """The functions that the engine calls with ctx."""
        self._pending: list[tuple[Node, _Kind]] = []
        self._followed: set[tuple[Node, _Kind]] = set()
        self._clocks: list[Node] = []
        """Each X of an `at: X.time`."""

    def run(self) -> None:
        on_bar = self._on_bar.value if self._on_bar else None
        self._give_ctx(on_bar.identifier if isinstance(on_bar, Binding) else on_bar)
        last = self._modules[-1].tree.body[-1]
        # A replay appends its probe to the entry as such a statement, and calls it with ctx.
        if last.type == "ExpressionStatement" and last.expression.type == "ArrowFunctionExpression":
            self._give_ctx(last.expression)
        for module in self._modules:
            names = module.scopes.globals
            _require(names.keys().isdisjoint(("arguments", "globalThis")))
            self._pending += [(_call_of(name), "owner") for name in names.get("indicators", ())]
            for name in names.get("outputs", ()):
                for key, value in _options(_call_of(name)):
                    if key == "invalidateWhen":
                        self._give_ctx(value)
            for name in names.get("series", ()):
                self._follow_compute(dict(_options(_call_of(name))))
        while self._pending:
            self._follow(*self._pending.pop())
        self._check_clocks()

    def _give_ctx(self, callee: Node | None) -> None:
        function = self._function(callee)
        self._given_ctx.add(function)
        self._pass(function, 0, "ctx")

    def _follow_compute(self, options: dict[str | None, Node]) -> None:
        if "timeframe" in options:
            # Its argument is ctx if the timeframe is undefined, and otherwise has an earlier `time`.
            self._pass(self._function(options.get("compute")), 0, "ctx")
        else:
            self._give_ctx(options.get("compute"))

    def _function(self, node: Node | None) -> Node:
        if node and node.type == "Identifier" and node.binding:
            origin = self._origins.get(node.binding)
            value = origin.value if origin else node.binding
            node = self._function_in(value) if isinstance(value, Binding) else value
        if node is None or node.type not in FUNCTIONS:
            raise _UnprovenError
        return node

    def _uses(self, binding: Binding) -> list[Node]:
        # A namespace would give an export away without naming it.
        _require(binding not in self._exported or not self._imported_as[None])
        references = (use for each in (binding, *self._imported_as[binding]) for use in each.references)
        return [use for use in references if use.parent.type != "ExportSpecifier"]

    def _follow(self, value: Node, kind: _Kind) -> None:
        user = value.parent
        if user.type == "MemberExpression" and user.object is value:
            name = member_name(user)
            if kind == "owner" and name == "lifecycle":
                self._note_question(user)
            elif inner := _member_kind(kind, name):
                self._pending.append((user, inner))
        elif user.type == "ChainExpression":
            self._pending.append((user, kind))
        elif user.type == "VariableDeclarator" and user.init is value:
            self._bind(user.id, kind)
        elif user.type == "CallExpression" and user.callee is not value:
            self._pass(self._function(user.callee), _arguments(user).index(value), kind)
        else:
            _require(user.type == "ExpressionStatement")

    def _pass(self, function: Node, index: int, kind: _Kind) -> None:
        _require(not function.params or function.params[-1].type != "RestElement")
        if index < len(function.params):
            self._bind(function.params[index], kind)

    def _bind(self, pattern: Node, kind: _Kind) -> None:
        if (pattern, kind) in self._followed:
            return
        self._followed.add((pattern, kind))
        if pattern.type == "Identifier" and pattern.binding:
            # A var starts with the value of the parameter whose name it shares.
            _require(pattern.binding.kind != "param" or pattern.name not in self._var_names)
            self._pending += [(use, kind) for use in self._uses(pattern.binding)]
            return
        _require(pattern.type == "ObjectPattern")
        for entry in pattern.properties:
            name = key_name(entry)
            _require(name not in (None, "lifecycle"))
            if inner := _member_kind(kind, name):
                self._bind(entry.value, inner)

    def _note_question(self, member: Node) -> None:
        call = member.parent
        _require(call.type == "CallExpression" and call.callee is member)
        times = [_initial(value) for key, value in _options(call) if key == "at"]
        _require(all(member_name(time) == "time" for time in times))
        self._clocks += [time.object for time in times]

    def _check_clocks(self) -> None:
        """Each must be a parameter that every caller fills with ctx, and never with an earlier bar."""
        checked: set[Binding] = set()
        while self._clocks:
            clock = self._clocks.pop()
            binding = clock.binding if clock.type == "Identifier" else None
            if binding is None or binding.identifier.parent.type not in FUNCTIONS:
                raise _UnprovenError
            if binding in checked:
                continue
            checked.add(binding)
            _require(binding.kind == "param" and not binding.writes)
            function = binding.identifier.parent
            index = function.params.index(binding.identifier)
            _require(index == 0 or function not in self._given_ctx)
            for use in self._uses_of_function(function):
                call = use.parent
                _require(call.type == "CallExpression" and call.callee is use and index < len(call.arguments))
                self._clocks.append(_arguments(call)[index])

    def _uses_of_function(self, function: Node) -> list[Node]:
        names = [function.id] if function.id else []
        if function.parent.type == "VariableDeclarator":
            names.append(function.parent.id)
        else:
            _require(function in self._given_ctx or function.type == "FunctionDeclaration")
        _require(function.parent.type != "ExportDefaultDeclaration")
        _require(all(name.type == "Identifier" for name in names))
        return [use for name in names if name.binding for use in self._uses(name.binding)]


def _member_kind(kind: _Kind, name: str | None) -> _Kind | None:
    """None for a member that leads to no `lifecycle`."""
    if kind == "deps":
        return "owner"
    # valueOf gives its object back.
    _require(name not in (None, "valueOf"))
    if kind == "ctx" and name in ("outputs", "deps"):
        return "owner" if name == "outputs" else "deps"
    return None


def _function_in(binding: Binding) -> Node | None:
    """What a variable always holds, if its declaration shows that."""
    declaration = binding.identifier.parent
    if binding.writes or any(getattr(use.parent, "id", None) is use for use in binding.references):
        return None
    if binding.kind == "function":
        return declaration
    return declaration.init if binding.kind == "const" and declaration.type == "VariableDeclarator" else None


def _call_of(name: Node) -> Node:
    """The call in `name.declare(…)` or `name.use(…)`."""
    member = name.parent
    call = member.parent
    _require(member_name(member) in ("declare", "use") and getattr(call, "callee", None) is member)
    return call


def _arguments(call: Node) -> list[Node]:
    arguments: list[Node] = call.arguments
    # The bound keeps the search for an argument's place quick.
    _require(len(arguments) < 100 and all(each.type != "SpreadElement" for each in arguments))
    return arguments


def _options(call: Node) -> list[tuple[str | None, Node]]:
    """The entries of a first argument that spells them all."""
    _require(call.arguments and call.arguments[0].type == "ObjectExpression")
    entries = call.arguments[0].properties
    _require(all(key_name(entry) not in (None, "__proto__") and entry.kind == "init" for entry in entries))
    return [(key_name(entry), entry.value) for entry in entries]


def _initial(node: Node) -> Node:
    """The value of a constant that is declared in the same function, or else the node itself."""
    binding = node.binding if node.type == "Identifier" else None
    if binding and binding.kind == "const" and node.function and binding.identifier.function is node.function:
        declarator = binding.identifier.parent
        # A generator can be resumed on a later bar.
        is_same_bar = not getattr(node.function, "generator", True)
        if is_same_bar and declarator.type == "VariableDeclarator" and declarator.init:
            value: Node = declarator.init
            return value
    return node

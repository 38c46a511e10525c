"""The call graph: which functions each call may reach, and with what arguments."""

from collections import defaultdict
from typing import NamedTuple

from onbar.checks.analysis.cells import ApiValue, Cell, Instance, Value
from onbar.checks.analysis.heap import Heap
from onbar.checks.analysis.syntax import ANY, key_name, method_name
from onbar.linker.estree import FUNCTIONS, Node

RESULT = "[result]"
THIS = "[this]"
ITERATING = frozenset(
    ("forEach", "map", "flatMap", "filter", "some", "every", "find", "findIndex", "findLast", "findLastIndex")
)
STORING = frozenset(("push", "unshift", "add", "set"))
_PICKING = frozenset(("at", "find", "findLast", "pop", "shift"))
_KEEPING = frozenset(("filter", "slice", "sort", "reverse", "toSorted", "toReversed"))
_CHANGING = ("Object.assign", "Object.defineProperty", "Object.defineProperties", "Reflect.set")
_MAX_ARGUMENTS = 16
# The functions that the runtime calls: the option that names each, and its first argument.
_CALLBACKS = {
    "timeframes.use": ("onBar", "htf"),
    "outputs.declare": ("invalidateWhen", "ctx"),
    "series.declare": ("compute", "ctx"),
}


class Call(NamedTuple):
    """A call of onbar's API or of a built-in, under whatever name the author gave it."""

    path: str
    node: Node
    arguments: tuple[Node, ...]
    """The arguments before the first spread."""
    has_more: bool

    def argument(self, index: int) -> Node | None:
        return self.arguments[index] if index < len(self.arguments) else None


class Calls:
    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self.known: dict[str, dict[Node, Call]] = defaultdict(dict)
        self.callees: dict[Node, dict[Node, None]] = defaultdict(dict)
        self.callers: dict[Node, dict[Node, None]] = defaultdict(dict)
        self.callbacks: dict[str, dict[Node, Node]] = defaultdict(dict)
        """By option: each function given to the runtime, and the declaration that gave it."""
        self.timeframe_series: set[Node] = set()
        """The calls of series.declare that are given a `timeframe`."""

    def add(self, node: Node) -> None:
        heap, method = self._heap, method_name(node)
        if method in ("call", "apply", "bind"):
            self._add_indirect(node, method)
        elif node.type == "NewExpression" or node.callee.type == "Super":
            self._construct(node, heap.cell(node.callee))
            return
        elif method:
            self._add_array_method(node, method)
        heap.watch(heap.cell(node.callee), lambda callee: self._invoke(node, callee, node.arguments))

    def enter(self, function: Value, argument: str) -> None:
        """Notes that the runtime calls this function with ctx, or with a timeframe's context."""
        if isinstance(function, Node) and function.type in FUNCTIONS and function.params:
            self._heap.add(self._heap.cell(function.params[0]), ApiValue(argument))

    def _invoke(self, node: Node, callee: Value, given: list[Node]) -> None:
        heap = self._heap
        arguments = _until_spread(given)
        if isinstance(callee, ApiValue):
            if not callee.path.endswith((".call", ".apply", ".bind")):
                self._invoke_known(Call(callee.path, node, arguments, len(arguments) < len(given)))
        elif isinstance(callee, Node) and callee.type in FUNCTIONS:
            self._pass(node, callee, [heap.cell(argument) for argument in arguments])
            heap.copy(heap.slot(callee, RESULT), heap.cell(node))

    def _pass(self, node: Node, function: Node, arguments: list[Cell]) -> None:
        self.callees[node][function] = self.callers[function][node] = None
        for argument, param in zip(arguments, function.params, strict=False):
            if param.type != "RestElement":
                self._heap.copy(argument, self._heap.cell(param))

    def _invoke_known(self, call: Call) -> None:
        heap, result = self._heap, self._heap.cell(call.node)
        self.known[call.path][call.node] = call
        first = heap.cell(call.arguments[0]) if call.arguments else Cell()
        if call.path in _CHANGING:
            heap.write(first, ANY, Cell())
        if call.path in ("Object.freeze", "Object.seal", "Object.assign"):
            heap.copy(first, result)
        else:
            heap.add(result, ApiValue(f"{call.path}()", call.node))
        if call.path in _CALLBACKS:
            heap.watch(first, lambda options: self._add_callback(call, options))

    def _add_callback(self, call: Call, options: Value) -> None:
        heap, (option, argument) = self._heap, _CALLBACKS[call.path]
        entries = (
            options.properties if isinstance(options, Node) and options.type == "ObjectExpression" else ()
        )
        if option == "compute" and any(e.type == "Property" and key_name(e) == "timeframe" for e in entries):
            argument = "htf"
            self.timeframe_series.add(call.node)

        def register(function: Value) -> None:
            if isinstance(function, Node) and function.type in FUNCTIONS:
                self.callbacks[option][function] = call.node
                self.enter(function, argument)

        holder, functions = Cell(), Cell()
        heap.add(holder, options)
        heap.read(holder, option, functions)
        heap.watch(functions, register)

    def _add_indirect(self, node: Node, method: str) -> None:
        heap, target, given = self._heap, self._heap.cell(node.callee.object), node.arguments[1:]
        if method == "bind" and not given:
            heap.copy(target, heap.cell(node))
            return
        if method == "apply" and given:
            if given[0].type != "ArrayExpression" or None in given[0].elements:
                return
            given = given[0].elements

        def invoke(callee: Value) -> None:
            # What is bound is only the start of the arguments, so nothing can be said to be missing.
            if method != "bind" or isinstance(callee, Node):
                self._invoke(node, callee, given)

        heap.watch(target, invoke)

    def _add_array_method(self, node: Node, method: str) -> None:
        heap, receiver = self._heap, self._heap.cell(node.callee.object)
        if method in STORING and node.arguments:
            heap.write(receiver, ANY, heap.cell(node.arguments[-1]))
        if method not in ITERATING | _PICKING | _KEEPING:
            return
        element = Cell()
        heap.read(receiver, ANY, element)
        if method in _PICKING:
            heap.copy(element, heap.cell(node), uncertain=True)
        if method in _KEEPING:
            heap.add(heap.cell(node), node)
            heap.define(node, ANY, element, uncertain=True)

        def call_back(function: Value) -> None:
            if isinstance(function, Node) and function.type in FUNCTIONS:
                self._pass(node, function, [element])
            elif isinstance(function, ApiValue):
                self.known[function.path][node] = Call(function.path, node, (), has_more=True)

        if method in ITERATING and node.arguments:
            heap.watch(heap.cell(node.arguments[0]), call_back)

    def _construct(self, node: Node, classes: Cell) -> None:
        heap, seen = self._heap, set()

        def construct(made: Value) -> None:
            if made in seen:
                return
            seen.add(made)
            if isinstance(made, ApiValue):
                self._invoke(node, ApiValue(f"new {made.path}"), node.arguments)
            elif isinstance(made, Node) and made.type in FUNCTIONS:
                self._invoke(node, made, node.arguments)
                heap.add(heap.cell(node), Instance(made))
            elif isinstance(made, Node) and made.type.startswith("Class"):
                heap.copy(heap.slot(made, THIS), heap.cell(node))
                constructor = heap.slot(Instance(made), "constructor")
                heap.watch(constructor, lambda function: self._invoke(node, function, node.arguments))
                if made.superClass and not constructor.sources:
                    heap.watch(heap.cell(made.superClass), construct)

        heap.watch(classes, construct)


def _until_spread(given: list[Node]) -> tuple[Node, ...]:
    first = given[:_MAX_ARGUMENTS]
    return tuple(first[: next((i for i, node in enumerate(first) if node.type == "SpreadElement"), None)])

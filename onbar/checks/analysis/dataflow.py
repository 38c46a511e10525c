"""Data-flow analysis. It works out what each expression may be: ctx or a part of it, a function, an object.

It ignores the order of statements, and merges all calls of a function. That follows ctx through any
renaming, destructuring, helper or class, at a cost close to the size of the code.
"""

from collections import defaultdict

from onbar.checks.analysis.budget import Budget
from onbar.checks.analysis.calls import RESULT, THIS, Call, Calls
from onbar.checks.analysis.cells import ApiValue, Cell, Instance, Value
from onbar.checks.analysis.heap import Heap
from onbar.checks.analysis.syntax import ANY, key_name
from onbar.linker import Linked
from onbar.linker.estree import FUNCTIONS, Node, is_written

_CLASSES = ("ClassDeclaration", "ClassExpression")


class DataFlow:
    def __init__(self, linked: Linked, budget: Budget) -> None:
        self.budget = budget
        self.heap = Heap(linked, budget)
        self.graph = Calls(self.heap)
        self.returns: dict[Node, list[Node]] = defaultdict(list)
        """Each function's return statements, or its body where that is an expression."""
        self._linked = linked
        self._on_bar = Cell()

    def solve(self) -> None:
        linked, heap = self._linked, self.heap
        for binding, origin in linked.exports.origins.items() if linked.exports else ():
            heap.copy(heap.exported(origin), heap.cell(binding))
        self._add_names()
        self._add_expressions()
        self._add_assignments()
        self._add_patterns()
        self._add_objects()
        self._add_functions()
        self._add_classes()
        for node in self.nodes("CallExpression", "NewExpression"):
            self.graph.add(node)
        if linked.entry in linked.modules and (on_bar := heap.exports_of(linked.entry).get("onBar")):
            self._on_bar = heap.exported(on_bar)
            heap.watch(self._on_bar, lambda function: self.graph.enter(function, "ctx"))
        heap.settle()
        self._assume_ctx_by_name()
        heap.settle()

    def nodes(self, *types: str) -> list[Node]:
        return [node for module in self._linked.modules.values() for node in module.nodes(*types)]

    @property
    def on_bar(self) -> list[Node]:
        return _functions(self._on_bar)

    def known(self, node: Node) -> list[ApiValue]:
        return [value for value in self.heap.cell(node).values if isinstance(value, ApiValue)]

    def paths(self, node: Node) -> list[str]:
        return [value.path for value in self.known(node)]

    def functions(self, node: Node) -> list[Node]:
        return _functions(self.heap.cell(node))

    def calls(self, *paths: str) -> list[Call]:
        return [call for path in paths for call in self.graph.known.get(path, {}).values()]

    def _add_names(self) -> None:
        heap = self.heap
        for node in self.nodes("Identifier"):
            binding = node.binding
            if binding is None:
                continue
            is_declared_here = binding.identifier is node
            if not is_declared_here and not is_written(node):
                heap.copy(heap.cell(binding), heap.cell(node))
            elif binding.kind != "import":
                heap.copy(heap.cell(node), heap.cell(binding))
                heap.cell(binding).changes |= not is_declared_here
        for module in self._linked.modules.values():
            for name, references in module.scopes.globals.items():
                for node in references:
                    heap.add(heap.cell(node), ApiValue(name))

    def _add_expressions(self) -> None:
        heap, cell = self.heap, self.heap.cell
        for node in self.nodes("MemberExpression"):
            if is_written(node):
                heap.write(cell(node.object), key_name(node), cell(node))
            else:
                heap.read(cell(node.object), key_name(node), cell(node))
        for node in self.nodes("ConditionalExpression"):
            heap.copy(cell(node.consequent), cell(node))
            heap.copy(cell(node.alternate), cell(node))
        for node in self.nodes("LogicalExpression"):
            heap.copy(cell(node.left), cell(node), uncertain=True)
            heap.copy(cell(node.right), cell(node))
        for node in self.nodes("ChainExpression", "SequenceExpression"):
            for last in node.children()[-1:]:
                heap.copy(cell(last), cell(node))

    def _add_assignments(self) -> None:
        heap, cell = self.heap, self.heap.cell
        for node in self.nodes("VariableDeclarator"):
            if node.init:
                heap.copy(cell(node.init), cell(node.id))
        for node in self.nodes("AssignmentExpression"):
            heap.copy(cell(node), cell(node.left))
            if node.operator in ("=", "??=", "||=", "&&="):
                heap.copy(cell(node.right), cell(node))
            # In `const seen = (ctx.accum.seen ??= {})`, the variable names the property too.
            if node.left.type == "MemberExpression" and node.parent.type != "ExpressionStatement":
                heap.read(cell(node.left.object), key_name(node.left), cell(node))
        for node in self.nodes("UpdateExpression"):
            heap.copy(cell(node), cell(node.argument))
        for node in self.nodes("ForOfStatement"):
            is_declaration = node.left.type == "VariableDeclaration"
            for target in [item.id for item in node.left.declarations] if is_declaration else [node.left]:
                heap.read(cell(node.right), ANY, cell(target))

    def _add_patterns(self) -> None:
        heap, cell = self.heap, self.heap.cell
        for node in self.nodes("AssignmentPattern"):
            heap.copy(cell(node), cell(node.left))
            heap.copy(cell(node.right), cell(node.left), uncertain=True)
        for node in self.nodes("ObjectPattern"):
            for entry in node.properties:
                if entry.type == "Property":
                    heap.read(cell(node), key_name(entry), cell(entry.value))
                else:
                    heap.copy(cell(node), cell(entry.argument), uncertain=True)
        for node in self.nodes("ArrayPattern"):
            for index, element in enumerate(node.elements):
                if element and element.type != "RestElement":
                    heap.read(cell(node), str(index), cell(element))

    def _add_objects(self) -> None:
        heap, cell = self.heap, self.heap.cell
        for node in self.nodes("ObjectExpression"):
            heap.add(cell(node), node)
            for entry in node.properties:
                if entry.type == "Property":
                    self._define(node, entry)
        for node in self.nodes("ArrayExpression"):
            heap.add(cell(node), node)
            has_spread = False
            for index, element in enumerate(node.elements):
                if element and element.type == "SpreadElement":
                    has_spread = True
                    heap.read(cell(element.argument), ANY, cell(element))
                if element:
                    heap.define(node, ANY if has_spread else str(index), cell(element))

    def _define(self, owner: Value, entry: Node) -> None:
        heap, kind = self.heap, getattr(entry, "kind", None)
        if kind != "set":
            source = heap.slot(entry.value, RESULT) if kind == "get" else heap.cell(entry.value)
            heap.define(owner, key_name(entry), source)

    def _add_functions(self) -> None:
        heap, cell = self.heap, self.heap.cell
        for node in self.nodes(*FUNCTIONS, *_CLASSES):
            heap.add(cell(node), node)
            if node.id:
                heap.copy(cell(node), cell(node.id))
            if node.type == "ArrowFunctionExpression" and node.body.type != "BlockStatement":
                self.returns[node].append(node.body)
        for node in self.nodes("ReturnStatement"):
            self.returns[node.function or node].append(node)
        for function, results in self.returns.items():
            for result in filter(None, map(returned_value, results)):
                heap.copy(cell(result), heap.slot(function, RESULT), uncertain=len(results) > 1)

    def _add_classes(self) -> None:
        heap = self.heap
        for node in self.nodes(*_CLASSES):
            heap.add(heap.slot(node, THIS), Instance(node))
            if node.superClass:
                self._inherit(node)
            for entry in node.body.body:
                if entry.type != "StaticBlock" and entry.value:
                    self._define(node if entry.static else Instance(node), entry)
        for node in self.nodes("ThisExpression", "Super"):
            function = node.function
            while function and function.type == "ArrowFunctionExpression":
                self.budget.spend()
                function = function.function
            if function:
                self._add_this(node, function)

    def _inherit(self, node: Node) -> None:
        heap = self.heap

        def inherit(parent: Value) -> None:
            heap.copy(heap.slot(parent, THIS), heap.slot(node, THIS))

        heap.watch(heap.cell(node.superClass), inherit)

    def _add_this(self, node: Node, function: Node) -> None:
        heap, this = self.heap, self.heap.cell(node)
        entry = function.parent if function.type in FUNCTIONS else function
        if entry.parent.type == "ObjectExpression":
            heap.add(this, entry.parent)
        elif entry.parent.type != "ClassBody":
            heap.add(this, Instance(function))
        elif getattr(entry, "static", True):
            heap.add(this, entry.parent.parent)
        elif getattr(node.parent, "callee", None) is node and entry.parent.parent.superClass:
            heap.copy(heap.cell(entry.parent.parent.superClass), this)
        else:
            heap.copy(heap.slot(entry.parent.parent, THIS), this)

    def _assume_ctx_by_name(self) -> None:
        """Where no call of a function could be followed, a parameter named ctx is taken to be ctx."""
        for function in self.nodes(*FUNCTIONS):
            for param in function.params if function not in self.graph.callers else ():
                cell = self.heap.cell(param)
                if param.type == "Identifier" and param.name == "ctx" and not cell.values:
                    self.heap.add(cell, ApiValue("ctx"))


def returned_value(result: Node) -> Node | None:
    return result.argument if result.type == "ReturnStatement" else result


def _functions(cell: Cell) -> list[Node]:
    return [value for value in cell.values if isinstance(value, Node) and value.type in FUNCTIONS]

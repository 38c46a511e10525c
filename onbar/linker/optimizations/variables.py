"""Follows a variable across files, to tell what it is sure to hold."""

from collections import defaultdict
from functools import cached_property

from onbar.linker.estree import FUNCTIONS, Binding, Node
from onbar.linker.rewriting import Rewriting

_MOST_CALLS_DEEP = 8


class Variables:
    def __init__(self, program: Rewriting) -> None:
        self._program = program
        self._is_ctx: dict[Binding, bool] = {}
        self._uses: dict[Binding, list[Node] | None] = {}

    def declaration(self, name: Node) -> Binding | None:
        """The variable that an identifier names, in whichever file it is declared."""
        binding = name.binding
        if binding is None or binding.kind != "import":
            return binding
        value = self._program.exports.origins[binding].value
        return value if isinstance(value, Binding) else None

    def uses(self, binding: Binding) -> list[Node] | None:
        """Every identifier that reads the variable. None if it is reassigned, or may be in a namespace."""
        if binding not in self._uses:
            names = [use for each in (binding, *self._imports.get(binding, ())) for use in each.references]
            is_known = not binding.writes and binding not in self._in_namespaces
            self._uses[binding] = (
                [name for name in names if name.parent.type != "ExportSpecifier"] if is_known else None
            )
        return self._uses[binding]

    def is_ctx(self, node: Node, depth: int = 0) -> bool:
        """Whether this is onBar's parameter, or that of a function which is only ever passed ctx there."""
        binding = node.binding
        if binding is None or binding.kind != "param" or depth > _MOST_CALLS_DEEP:
            return False
        if binding not in self._is_ctx:
            # A function that calls itself meets this answer, and stops.
            self._is_ctx[binding] = False
            self._is_ctx[binding] = not binding.writes and self._is_passed_ctx(binding.identifier, depth)
        return self._is_ctx[binding]

    def _is_passed_ctx(self, parameter: Node, depth: int) -> bool:
        function = parameter.parent
        variable = _variable_of(function) if function.type in FUNCTIONS else None
        uses = self.uses(variable) if variable else None
        if uses is None:
            return False
        index = function.params.index(parameter)
        if variable is self._on_bar and index > 0:
            return False
        for use in uses:
            call = use.parent
            if call.type != "CallExpression" or call.callee is not use or len(call.arguments) <= index:
                return False
            *before, argument = call.arguments[: index + 1]
            if any(each.type == "SpreadElement" for each in before) or not self.is_ctx(argument, depth + 1):
                return False
        return True

    @cached_property
    def _on_bar(self) -> Binding | Node | None:
        return self._program.exports.of(self._program.modules[-1].path)["onBar"].value

    @cached_property
    def _imports(self) -> dict[Binding | Node | None, list[Binding]]:
        imports = defaultdict(list)
        for binding, origin in self._program.exports.origins.items():
            imports[origin.value].append(binding)
        return imports

    @cached_property
    def _in_namespaces(self) -> set[Binding | Node | None]:
        """Every export, once any file imports a namespace, since one namespace can lead to another."""
        if None not in self._imports:
            return set()
        tables = (self._program.exports.of(module.path) for module in self._program.modules[:-1])
        return {origin.value for table in tables for origin in table.values()}


def _variable_of(function: Node) -> Binding | None:
    """The variable through which alone a function can be reached."""
    if function.type == "FunctionDeclaration":
        return function.id.binding if function.id else None
    holder = function.parent
    is_held = function.id is None and holder.type == "VariableDeclarator"
    return holder.id.binding if is_held else None

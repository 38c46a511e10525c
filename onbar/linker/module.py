"""A parsed file, with what it imports and exports."""

from dataclasses import dataclass

from onbar.core.diagnostics import Position
from onbar.linker.estree import Binding, Node
from onbar.linker.scopes import Scopes, pattern_names
from onbar.linker.source import Source


@dataclass(frozen=True)
class Request:
    """The quoted path of an import, or of an `export … from`."""

    specifier: str
    offset: int
    types_only: bool = False


@dataclass(frozen=True)
class Import:
    specifier: str
    name: str | None
    """None for the whole namespace."""
    node: Node


@dataclass(frozen=True)
class Export:
    node: Node
    origin: Binding | Import | Node
    """A variable, something passed on from another file, or the nameless value of `export default`."""


class Module:
    """Never changes once made: links on several threads share it."""

    def __init__(self, source: Source, code: str, tree: Node, type_requests: list[Request]) -> None:
        self.source = source
        self.path = source.path
        self.text = code
        """JavaScript. It is the source with any types blanked, so offsets are the same in both."""
        self.tree = tree
        self.scopes = Scopes(tree)
        self.requests = list(type_requests)
        self.imports: dict[Binding, Import] = {}
        self.exports: dict[str, Export] = {}
        self.stars: list[str] = []
        """The specifier of each `export * from`."""
        for statement in tree.body:
            if statement.type.startswith(("Import", "Export")):
                self._record(statement)

    def nodes(self, *types: str) -> list[Node]:
        return [node for kind in types for node in self.scopes.by_type.get(kind, ())]

    def position(self, node: Node) -> Position:
        return self.source.position(node.start)

    def _record(self, statement: Node) -> None:
        if statement.type == "ExportDefaultDeclaration":
            value = statement.declaration
            name = value.id if value.type.endswith("Declaration") else None
            self.exports["default"] = Export(statement, name.binding if name else value)
            return
        specifier = str(statement.source.value) if statement.source else ""
        if statement.source:
            self.requests.append(Request(specifier, statement.source.start))
        if statement.type == "ImportDeclaration":
            for item in statement.specifiers:
                self.imports[item.local.binding] = Import(specifier, _imported_name(item), item)
        elif statement.type == "ExportNamedDeclaration":
            for name in _declared_names(statement.declaration):
                self.exports[name.name] = Export(name, name.binding or name)
            for item in statement.specifiers:
                origin = (
                    Import(specifier, _name(item.local), item) if statement.source else item.local.binding
                )
                if origin:
                    self.exports[_name(item.exported)] = Export(item, origin)
        elif statement.exported:
            self.exports[_name(statement.exported)] = Export(statement, Import(specifier, None, statement))
        else:
            self.stars.append(specifier)


def _name(node: Node) -> str:
    return str(node.name if node.type == "Identifier" else node.value)


def _imported_name(item: Node) -> str | None:
    if item.type == "ImportSpecifier":
        return _name(item.imported)
    return "default" if item.type == "ImportDefaultSpecifier" else None


def _declared_names(declaration: Node | None) -> list[Node]:
    if declaration and declaration.type == "VariableDeclaration":
        return [name for declarator in declaration.declarations for name in pattern_names(declarator.id)]
    return [declaration.id] if declaration and getattr(declaration, "id", None) else []

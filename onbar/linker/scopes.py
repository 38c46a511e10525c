"""Finds the variable that each identifier names. It uses no recursion, so depth cannot hurt the host."""

from collections import defaultdict

from onbar.linker.estree import FUNCTIONS, Binding, Node

_BLOCKS = frozenset(("BlockStatement", "ForStatement", "ForInStatement", "ForOfStatement"))


class _Scope:
    __slots__ = ("bindings", "children", "function", "references", "variables")

    def __init__(
        self, parent: "_Scope | None", function: Node | None = None, holds_var: bool = False
    ) -> None:
        self.bindings: dict[str, Binding] = {}
        self.children: list[_Scope] = []
        self.references: list[Node] = []
        self.function: Node | None = function or (parent.function if parent else None)
        self.variables: _Scope = self if holds_var or not parent else parent.variables
        if parent:
            parent.children.append(self)

    def declare(self, identifier: Node, kind: str) -> None:
        known = self.bindings.get(identifier.name)
        if known:
            known.references.append(identifier)
        else:
            known = self.bindings[identifier.name] = Binding(identifier.name, kind, identifier)
        identifier.binding = known


def pattern_names(pattern: Node) -> list[Node]:
    """The identifiers that a pattern binds."""
    names, pending = [], [pattern]
    while pending:
        node = pending.pop()
        match node.type:
            case "Identifier":
                names.append(node)
            case "AssignmentPattern":
                pending.append(node.left)
            case "Property":
                pending.append(node.value)
            case "ObjectPattern" | "ArrayPattern" | "RestElement":
                pending.extend(reversed(node.children()))
    return names


class Scopes:
    """Sets `binding` on each identifier and `function` on each node, and lists the nodes by type."""

    def __init__(self, program: Node) -> None:
        self.by_type: dict[str, list[Node]] = defaultdict(list)
        self.globals: dict[str, list[Node]] = defaultdict(list)
        """The references to names that the module does not declare."""
        self._declared: set[Node] = set()
        top = _Scope(None)
        pending = [(program, top)]
        while pending:
            node, scope = pending.pop()
            node.function = scope.function
            self.by_type[node.type].append(node)
            if node.type != "Identifier":
                pending.extend(reversed(self._enter(node, scope)))
            elif node not in self._declared:
                node.binding = None
                if _is_reference(node):
                    scope.references.append(node)
        self._declared.clear()
        self._resolve(top)
        self.by_type, self.globals = dict(self.by_type), dict(self.globals)
        self.top_level = top.bindings

    def _declare(self, pattern: Node | None, scope: _Scope, kind: str) -> None:
        for identifier in pattern_names(pattern) if pattern else ():
            scope.declare(identifier, kind)
            self._declared.add(identifier)

    def _enter(self, node: Node, scope: _Scope) -> list[tuple[Node, _Scope]]:
        """Declares what the node declares, and gives each child with its scope."""
        inner, outside = scope, None
        kind = node.type
        if kind in FUNCTIONS:
            named = _Scope(scope) if kind == "FunctionExpression" and node.id else scope
            self._declare(node.id, named, "function")
            inner = _Scope(named, node, holds_var=True)
            for param in node.params:
                self._declare(param, inner, "param")
        elif kind in _BLOCKS:
            inner = _Scope(scope, holds_var=node.parent.type in FUNCTIONS)
        elif kind == "VariableDeclarator":
            self._declare(node.id, scope.variables if node.parent.kind == "var" else scope, node.parent.kind)
        elif kind in ("ClassDeclaration", "ClassExpression"):
            inner = _Scope(scope) if kind == "ClassExpression" else scope
            self._declare(node.id, inner, "class")
        elif kind == "CatchClause":
            inner = _Scope(scope)
            self._declare(node.param, inner, "catch")
        elif kind == "SwitchStatement":
            inner, outside = _Scope(scope), node.discriminant
        elif kind == "StaticBlock":
            inner = _Scope(scope, node, holds_var=True)
        elif kind == "PropertyDefinition":
            inner, outside = _Scope(scope, node), node.key
        elif kind == "ImportDeclaration":
            for specifier in node.specifiers:
                self._declare(specifier.local, scope, "import")
        return [(child, scope if child is outside else inner) for child in node.children()]

    def _resolve(self, top: _Scope) -> None:
        # One stack of bindings for each name keeps this linear, however deep the scopes nest.
        visible: dict[str, list[Binding]] = defaultdict(list)
        pending = [(top, True)]
        while pending:
            scope, entering = pending.pop()
            if not entering:
                for name in scope.bindings:
                    visible[name].pop()
                continue
            for name, binding in scope.bindings.items():
                visible[name].append(binding)
            for reference in scope.references:
                if found := visible.get(reference.name):
                    reference.binding = found[-1]
                    found[-1].references.append(reference)
                else:
                    self.globals[reference.name].append(reference)
            pending.append((scope, False))
            pending.extend((child, True) for child in reversed(scope.children))


def _is_reference(identifier: Node) -> bool:
    parent = identifier.parent
    match parent.type:
        case "MemberExpression":
            return parent.computed or parent.object is identifier
        case "Property" | "MethodDefinition" | "PropertyDefinition":
            return parent.computed or parent.key is not identifier
        case "ExportSpecifier":
            return parent.local is identifier and parent.parent.source is None
    return parent.type not in ("ImportSpecifier", "ExportAllDeclaration", "MetaProperty")

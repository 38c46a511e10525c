"""The ES2023 syntax tree. It comes out of a worker, so its whole shape is checked before any use."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

MAX_DEPTH = 1000

# Each field holds a node of the named types or groups, or a plain value. "?" allows null; "*" is a list.
_FUNCTION = "id:Identifier? params:pattern* generator:bool async:bool body:"
_CLASS = "id:Identifier? superClass:expression? body:ClassBody"
_FOR_EACH = "left:VariableDeclaration|pattern right:expression body:statement"
_MEMBER = "key:expression|PrivateIdentifier computed:bool static:bool"
_EXPRESSIONS = {
    "Identifier": "name:str",
    "Literal": "value:scalar",
    "RegExpLiteral": "",
    "BigIntLiteral": "",
    "ThisExpression": "",
    "ArrayExpression": "elements:expression|SpreadElement?*",
    "ObjectExpression": "properties:Property|SpreadElement*",
    "FunctionExpression": _FUNCTION + "BlockStatement",
    "ArrowFunctionExpression": _FUNCTION + "BlockStatement|expression",
    "ClassExpression": _CLASS,
    "TemplateLiteral": "quasis:TemplateElement* expressions:expression*",
    "TaggedTemplateExpression": "tag:expression quasi:TemplateLiteral",
    "UnaryExpression": "operator:str argument:expression",
    "UpdateExpression": "operator:str argument:expression",
    "BinaryExpression": "operator:str left:expression|PrivateIdentifier right:expression",
    "LogicalExpression": "operator:str left:expression right:expression",
    "AssignmentExpression": "operator:str left:pattern right:expression",
    "ConditionalExpression": "test:expression consequent:expression alternate:expression",
    "MemberExpression": "object:expression|Super property:expression|PrivateIdentifier computed:bool",
    "ChainExpression": "expression:expression",
    "CallExpression": "callee:expression|Super arguments:expression|SpreadElement*",
    "NewExpression": "callee:expression arguments:expression|SpreadElement*",
    "SequenceExpression": "expressions:expression*",
    "YieldExpression": "argument:expression?",
    "AwaitExpression": "argument:expression",
    "ImportExpression": "source:expression",
    "MetaProperty": "meta:Identifier",
}
_STATEMENTS = {
    "ExpressionStatement": "expression:expression",
    "BlockStatement": "body:statement*",
    "EmptyStatement": "",
    "DebuggerStatement": "",
    "ReturnStatement": "argument:expression?",
    "LabeledStatement": "body:statement",
    "BreakStatement": "",
    "ContinueStatement": "",
    "IfStatement": "test:expression consequent:statement alternate:statement?",
    "SwitchStatement": "discriminant:expression cases:SwitchCase*",
    "ThrowStatement": "argument:expression",
    "TryStatement": "block:BlockStatement handler:CatchClause? finalizer:BlockStatement?",
    "WhileStatement": "test:expression body:statement",
    "DoWhileStatement": "body:statement test:expression",
    "ForStatement": "init:VariableDeclaration|expression? test:expression? update:expression? body:statement",
    "ForInStatement": _FOR_EACH,
    "ForOfStatement": _FOR_EACH + " await:bool",
    "FunctionDeclaration": _FUNCTION + "BlockStatement",
    "ClassDeclaration": _CLASS,
    "VariableDeclaration": "kind:str declarations:VariableDeclarator*",
}
_PATTERNS = {
    "ObjectPattern": "properties:Property|RestElement*",
    "ArrayPattern": "elements:pattern?*",
    "RestElement": "argument:pattern",
    "AssignmentPattern": "left:pattern right:expression",
}
_MODULE_ITEMS = {
    "ImportDeclaration": (
        "specifiers:ImportSpecifier|ImportDefaultSpecifier|ImportNamespaceSpecifier* source:Literal"
    ),
    "ExportNamedDeclaration": "declaration:statement? specifiers:ExportSpecifier* source:Literal?",
    "ExportDefaultDeclaration": "declaration:expression|FunctionDeclaration|ClassDeclaration",
    "ExportAllDeclaration": "exported:Identifier|Literal? source:Literal",
}
_PARTS = {
    "Program": "body:statement|module_item*",
    "Super": "",
    "PrivateIdentifier": "name:str",
    "SpreadElement": "argument:expression",
    "Property": "key:expression value:expression|pattern kind:str computed:bool shorthand:bool",
    "TemplateElement": "cooked:str?",
    "SwitchCase": "test:expression? consequent:statement*",
    "CatchClause": "param:pattern? body:BlockStatement",
    "VariableDeclarator": "id:pattern init:expression?",
    "ClassBody": "body:MethodDefinition|PropertyDefinition|StaticBlock*",
    "MethodDefinition": _MEMBER + " kind:str value:FunctionExpression",
    "PropertyDefinition": _MEMBER + " value:expression?",
    "StaticBlock": "body:statement*",
    "ImportSpecifier": "imported:Identifier|Literal local:Identifier",
    "ImportDefaultSpecifier": "local:Identifier",
    "ImportNamespaceSpecifier": "local:Identifier",
    "ExportSpecifier": "local:Identifier|Literal exported:Identifier|Literal",
}
_GROUPS = {
    "expression": [*_EXPRESSIONS],
    "statement": [*_STATEMENTS],
    "pattern": [*_PATTERNS, "Identifier", "MemberExpression"],
    "module_item": [*_MODULE_ITEMS],
}
_PLAIN: dict[str, tuple[type, ...]] = {
    "str": (str,),
    "bool": (bool,),
    "scalar": (str, bool, int, float, type(None)),
}

FUNCTIONS = frozenset(("FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression"))
LOOPS = ("ForStatement", "ForInStatement", "ForOfStatement", "WhileStatement", "DoWhileStatement")


class MalformedTreeError(Exception):
    """The worker sent something that no parser would."""


class Node:
    """An ESTree node with that standard's field names. Regular expressions and BigInts have own types."""

    if not TYPE_CHECKING:
        # Each node type adds slots of its own, which a type checker cannot see.
        __slots__ = ("end", "function", "parent", "start")
    type: str
    child_fields: tuple[str, ...]
    start: int
    end: int
    parent: "Node"
    """The program is its own parent."""
    function: "Node | None"
    """The function, class field or static block that this runs in; None at the top level."""
    binding: "Binding | None" = None
    """For an identifier that names one of the module's variables."""

    if TYPE_CHECKING:

        def __getattr__(self, field: str) -> Any: ...

    def children(self) -> list["Node"]:
        found: list[Node] = []
        for field in self.child_fields:
            value = getattr(self, field)
            if type(value) is list:
                found.extend(filter(None, value))
            elif value is not None:
                found.append(value)
        return found

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children()))

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent is not node:
            node = node.parent
            yield node

    def contains(self, other: "Node") -> bool:
        """For two nodes of one module."""
        return self.start <= other.start and other.end <= self.end


@dataclasses.dataclass(eq=False, slots=True)
class Binding:
    name: str
    kind: str
    """var, let, const, function, class, param, catch or import."""
    identifier: Node
    """Where it is first declared."""
    references: list[Node] = dataclasses.field(default_factory=list)
    """Every other identifier that names it."""

    @property
    def writes(self) -> list[Node]:
        return [reference for reference in self.references if is_written(reference)]


def is_written(node: Node) -> bool:
    """Whether this identifier or member is assigned to, in any of the language's ways."""
    parent = node.parent
    match parent.type:
        case "AssignmentExpression" | "AssignmentPattern" | "ForInStatement" | "ForOfStatement":
            return parent.left is node
        case "Property":
            return parent.value is node and parent.parent.type == "ObjectPattern"
        case "VariableDeclarator":
            return parent.id is node and parent.init is not None
    return parent.type in ("UpdateExpression", "ArrayPattern", "RestElement")


class _Field:
    def __init__(self, description: str) -> None:
        self.name, holds = description.split(":")
        self.is_list = holds.endswith("*")
        self.nullable = "?" in holds
        holds = holds.rstrip("?*")
        self.plain = _PLAIN.get(holds)
        self.types = frozenset(name for part in holds.split("|") for name in _GROUPS.get(part, [part]))


def _node_class(name: str, fields: list[_Field]) -> type[Node]:
    slots = [field.name for field in fields] + ["binding"] * (name == "Identifier")
    children = tuple(field.name for field in fields if not field.plain)
    return type(name, (Node,), {"__slots__": slots, "type": name, "child_fields": children})


_FIELDS = {
    name: [_Field(field) for field in fields.split()]
    for name, fields in (_EXPRESSIONS | _STATEMENTS | _PATTERNS | _MODULE_ITEMS | _PARTS).items()
}
_SHAPES = [(_node_class(name, fields), fields) for name, fields in _FIELDS.items()]
LAYOUT = {name: [field.name for field in fields] for name, fields in _FIELDS.items()}
"""Tells the worker how to write a node: its type's index here, its start and end, then these fields."""


def decode(values: list[Any], length: int) -> Node:
    """The tree of a text of `length` characters. Nodes come parents first; `true` stands for a child."""
    read = iter(values).__next__
    root = None
    # What is still to come: (parent, field, index in that field's list or -1, depth).
    expected: list[tuple[Any, _Field, int, int]] = [(None, _Field("root:Program"), -1, 0)]
    try:
        while expected:
            parent, slot, index, depth = expected.pop()
            shape, start, end = read(), read(), read()
            if not (type(shape) is type(start) is type(end) is int and 0 <= shape < len(_SHAPES)):
                raise MalformedTreeError
            node_class, fields = _SHAPES[shape]
            low, high = (parent.start, parent.end) if parent else (0, length)
            if node_class.type not in slot.types or depth > MAX_DEPTH or not low <= start <= end <= high:
                raise MalformedTreeError
            node = node_class()
            node.start, node.end, node.parent = start, end, parent or node
            if parent is None:
                root = node
            elif index < 0:
                setattr(parent, slot.name, node)
            else:
                getattr(parent, slot.name)[index] = node
            for field in fields:
                value = read()
                setattr(node, field.name, value)
                if field.is_list:
                    if type(value) is not list:
                        raise MalformedTreeError
                    for position, item in enumerate(value):
                        if item is True:
                            expected.append((node, field, position, depth + 1))
                        elif item is not None or not field.nullable:
                            raise MalformedTreeError
                elif value is True and not field.plain:
                    expected.append((node, field, -1, depth + 1))
                elif type(value) not in (field.plain or ()) and not (value is None and field.nullable):
                    raise MalformedTreeError
    except StopIteration:
        raise MalformedTreeError from None
    assert root is not None
    return root

"""Syntax that parses, but that a definition may not use."""

from onbar.linker.estree import FUNCTIONS, Node
from onbar.linker.module import Module
from onbar.linker.problems import Problems, quoted

_SYNCHRONOUS = "a definition is synchronous: remove async and await, and keep state between bars in ctx.accum"


def refuse_unsupported(module: Module, problems: Problems) -> None:
    def forbid(node: Node, what: str, repair: str) -> None:
        problems.error(module.position(node), "forbidden-global", f"{what} is not available", repair)

    for function in module.nodes(*FUNCTIONS):
        if getattr(function, "async"):
            forbid(function, "async", _SYNCHRONOUS)
    for node in module.nodes("AwaitExpression", "ForOfStatement"):
        if node.function is None and getattr(node, "await", True):
            forbid(node, "await", _SYNCHRONOUS)
    for node in module.nodes("ImportExpression"):
        forbid(node, "import()", 'import at the top of the file: import { name } from "./file.js"')
    for node in module.nodes("MetaProperty"):
        if node.meta.name == "import":
            forbid(node, "import.meta", "a definition has no URL or folder: remove it")
    for node in module.scopes.globals.get("arguments", ()):
        if not problems.is_full and not _has_arguments(node):
            forbid(node, "outside a function, arguments", "use a rest parameter: (...values) => …")
    for binding in module.imports:
        for node in binding.writes:
            message = f"{quoted(binding.name)} is an import, which cannot be assigned"
            repair = "export a function that changes it from the file that declares it"
            problems.error(module.position(node), "import-assignment", message, repair)


def _has_arguments(node: Node) -> bool:
    function = node.function
    while function and function.type == "ArrowFunctionExpression":
        function = function.function
    return function is not None

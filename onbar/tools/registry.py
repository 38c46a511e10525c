"""A tool is an argument model, a description written for a model, and a function."""

import copy
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from pydantic import BaseModel

from onbar.core.errors import UsageError
from onbar.tools.results import Refusal, ToolResult, no_such
from onbar.tools.schema import Schema, flat_schema

SchemaFormat = Literal["mcp", "openai", "anthropic"]
ToolFunction = Callable[[Any, Any], ToolResult]
"""Takes the Toolbox that calls it, and an instance of its argument model."""
_NAME = re.compile("[A-Za-z][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    function: ToolFunction
    read_only: bool = False
    """It changes nothing that the user sees, so a client need not ask before calling it."""

    @cached_property
    def schema(self) -> Schema:
        return flat_schema(self.arguments)


def tool(arguments: type[BaseModel], *, read_only: bool = False) -> Callable[[ToolFunction], Tool]:
    """Makes a tool of `function(toolbox, arguments)`, with its name, and its docstring as the description."""

    def make(function: ToolFunction) -> Tool:
        return Tool(
            function.__name__, _unwrap(inspect.getdoc(function) or ""), arguments, function, read_only
        )

    return make


def _unwrap(text: str) -> str:
    """Joins the lines of each paragraph, list item and example."""
    return re.sub(r"(?<!\n)\n(?!\n|- |Example: ) *", " ", text)


class Registry:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools: dict[str, Tool] = {}
        for each in tools:
            if not _NAME.fullmatch(each.name):
                raise UsageError(f"a tool's name must match {_NAME.pattern}, and {each.name!r} does not")
            if each.name in self._tools:
                raise UsageError(f'two tools are called "{each.name}"')
            if not each.description.strip():
                raise UsageError(f'the tool "{each.name}" needs a description')
            self._tools[each.name] = each

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def find(self, name: str) -> Tool:
        if name not in self._tools:
            raise Refusal(no_such("tool", name, self._tools))
        return self._tools[name]

    def schemas(self, format: SchemaFormat = "mcp") -> list[dict[str, Any]]:
        if format not in get_args(SchemaFormat):
            raise UsageError(f"the format must be mcp, openai or anthropic, not {format!r}")
        return [_declare(each, format) for each in self]


def _declare(tool: Tool, format: SchemaFormat) -> dict[str, Any]:
    key = {"mcp": "inputSchema", "openai": "parameters", "anthropic": "input_schema"}[format]
    declaration = {"name": tool.name, "description": tool.description, key: copy.deepcopy(tool.schema)}
    return {"type": "function", "function": declaration} if format == "openai" else declaration

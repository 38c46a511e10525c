"""The tools, for a host's own agent."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from onbar.builder.api.context import OpenBox
from onbar.builder.routes import reply
from onbar.tools import ToolResult
from onbar.tools.registry import SchemaFormat

router = APIRouter(tags=["tools"])


@router.get("/flows/{flow}/tools", response_model=list[dict[str, Any]])
def list_tools(box: OpenBox, format: SchemaFormat = "mcp") -> Response:
    """Each tool's name, description and schema, as that kind of client takes them."""
    return reply(box.schemas(format))


@router.post("/flows/{flow}/tools/{tool}", response_model=ToolResult)
async def call_tool(box: OpenBox, tool: str, arguments: dict[str, Any]) -> Response:
    """A call that the tool refuses is a 200 too, with `ok` false, and in `result` the repair for a model."""
    return reply((await box.acall(tool, arguments)).to_dict())

"""A toolbox as an MCP server, on the official SDK."""

import asyncio
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from onbar.tools.authoring.dependencies import report_approval, request_add_indicator
from onbar.tools.instructions import INSTRUCTIONS
from onbar.tools.results import ToolResult, clip
from onbar.tools.toolbox import Toolbox

_Context = ServerRequestContext[Any]
# Accepting is the whole answer, so the form has no fields.
_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}


def create_server(box: Toolbox) -> Server[Any]:
    async def list_tools(_: _Context, __: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
                )
                for tool in box.tools
            ]
        )

    async def call_tool(
        context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        outcome = await box.acall(params.name, params.arguments)
        is_pending = params.name == request_add_indicator.name and outcome.data.get("status") == "pending"
        if is_pending and _can_elicit(context):
            return await _ask(box, context, params, outcome)
        return _reply(outcome)

    return Server(
        "onbar",
        version=version("onbar"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio(box: Toolbox) -> None:
    """Until the client closes standard input."""
    server = create_server(box)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _reply(outcome: ToolResult) -> types.CallToolResult:
    # Some clients show a model only the structured part, so that holds the text too.
    return types.CallToolResult(
        content=[types.TextContent(text=outcome.result)],
        structured_content=outcome.to_dict(),
        is_error=not outcome.ok,
    )


def _can_elicit(context: _Context) -> bool:
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    # A client that names no mode has forms.
    return modes is not None and (modes.form is not None or modes.url is None)


async def _ask(
    box: Toolbox, context: _Context, params: types.CallToolRequestParams, pending: ToolResult
) -> types.CallToolResult | types.InputRequiredResult:
    id, pin = pending.data["id"], pending.data["version"]
    question = (
        f'Let this definition use the indicator "{id}", version {pin}? {clip(pending.data["reason"], 500)}'
    )
    answer: object
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        # Here a server cannot call its client. It returns the question; the call comes again with the answer.
        key = f"approve-{id}-{pin}"
        answer = (params.input_responses or {}).get(key)
        if answer is None:
            form = types.ElicitRequestFormParams(message=question, requested_schema=_NO_FIELDS)
            return types.InputRequiredResult(input_requests={key: types.ElicitRequest(params=form)})
    else:
        try:
            answer = await context.session.elicit_form(question, _NO_FIELDS, context.request_id)
        except MCPError:
            return _reply(pending)
    if not isinstance(answer, types.ElicitResult) or answer.action == "cancel":
        return _reply(pending)
    await asyncio.to_thread(box.decide, id, answer.action == "accept", pin)
    return _reply(await asyncio.to_thread(report_approval, box, id, pin))

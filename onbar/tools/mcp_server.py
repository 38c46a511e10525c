"""A toolbox as an MCP server, on the official SDK."""

import asyncio
import re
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
# A client may accept a form with no required field by itself, without showing it to the user.
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Approve this indicator"}},
    "required": ["approve"],
}
# How the names that coding agents give for themselves begin.
_CODING_AGENT = re.compile(
    r"(claude.code|codex|gemini.cli|cursor|opencode|visual studio code)\b", re.IGNORECASE
)


def create_server(box: Toolbox, *, text_only: bool = False) -> Server[Any]:
    """`text_only` leaves out the structured content, which coding agents never get."""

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
            answered = await _ask(box, context, params, outcome)
            if isinstance(answered, types.InputRequiredResult):
                return answered
            outcome = answered
        # A coding agent hands its model the structured content in place of the text, which is far shorter.
        is_short = text_only or _is_coding_agent(context)
        return types.CallToolResult(
            content=[types.TextContent(text=outcome.result)],
            structured_content=None if is_short else outcome.to_dict(),
            is_error=not outcome.ok,
        )

    return Server(
        "onbar",
        version=version("onbar"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio(box: Toolbox, *, text_only: bool = False) -> None:
    """Serves until the client closes standard input."""
    server = create_server(box, text_only=text_only)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _is_coding_agent(context: _Context) -> bool:
    client = context.session.client_params
    return client is not None and _CODING_AGENT.match(client.client_info.name) is not None


def _can_elicit(context: _Context) -> bool:
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    # A client that names no mode has forms.
    return modes is not None and (modes.form is not None or modes.url is None)


async def _ask(
    box: Toolbox, context: _Context, params: types.CallToolRequestParams, pending: ToolResult
) -> ToolResult | types.InputRequiredResult:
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
            form = types.ElicitRequestFormParams(message=question, requested_schema=_FORM)
            return types.InputRequiredResult(input_requests={key: types.ElicitRequest(params=form)})
    else:
        try:
            answer = await context.session.elicit_form(question, _FORM, context.request_id)
        except MCPError:
            return pending
    if not isinstance(answer, types.ElicitResult) or answer.action == "cancel":
        return pending
    approved = answer.action == "accept" and (answer.content or {}).get("approve")
    if not isinstance(approved, bool):
        return pending
    await asyncio.to_thread(box.decide, id, approved, pin)
    return await asyncio.to_thread(report_approval, box, id, pin)

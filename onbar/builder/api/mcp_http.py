"""MCP over streamable HTTP. It keeps no session, so any server process can answer any request."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.types import Receive, Scope, Send

from onbar.builder.api.context import OpenBox
from onbar.tools import Toolbox

router = APIRouter(tags=["tools"])
_JSON_RPC: dict[str, Any] = {"content": {"application/json": {"schema": {"type": "object"}}}}


class _Exchange(Response):
    def __init__(self, box: Toolbox) -> None:
        super().__init__()
        self._box = box

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from onbar.tools.mcp_server import create_server

        manager = StreamableHTTPSessionManager(
            create_server(self._box), json_response=True, stateless=True, json_cancel_on_disconnect=True
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)


@router.post(
    "/flows/{flow}/mcp",
    openapi_extra={"requestBody": {"required": True, **_JSON_RPC}},
    responses={
        202: {"description": "A notification was taken"},
        "4XX": {"description": "An `error`: onbar's text, or JSON-RPC's object", **_JSON_RPC},
    },
)
async def exchange_mcp(box: OpenBox) -> Response:
    """The flow's tools for an MCP client: give it this address, and the header that your login reads."""
    return _Exchange(box)

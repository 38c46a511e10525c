"""The builder as an ASGI app."""

import re
import secrets
import warnings
from collections.abc import Collection
from functools import cache
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response

from onbar.builder.chat import Chat
from onbar.builder.drawing_routes import drawing_routes
from onbar.builder.editor_routes import editor_routes
from onbar.builder.feed import Feed
from onbar.builder.guard import LOOPBACK_HOSTS, Guard
from onbar.builder.history_routes import history_routes
from onbar.builder.notifier import ChangeNotifier
from onbar.builder.replay_routes import replay_routes
from onbar.builder.routes import chart_routes, chat_routes, draft_routes, reply
from onbar.chart.page.document import Document
from onbar.core.errors import BusyError, OnbarError, UsageError
from onbar.core.limits import Limits
from onbar.market.zones import shifted_zone
from onbar.tools import Toolbox
from onbar.tools.agent import Agent

# FastAPI hides this false alarm while it adds a route, but the requests' models are built on first use.
warnings.filterwarnings("ignore", "The 'alias' attribute with value", module="pydantic")

_HERE = Path(__file__).parent
_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)
_ORIGIN = re.compile(r"'self'|https?://[\w.*:\[\]-]+", re.ASCII)
# JSON doubles a source's size at worst, but for control characters.
_BODY_BYTES_A_SOURCE_BYTE = 4
_LEAST_BODY_BYTES = 256 * 1024


@cache
def _document() -> Document:
    return Document(
        _HERE / "js" / "main.js",
        styles=[_HERE / name for name in ("builder.css", "editor.css", "explain.css", "panels.css")],
        online=True,
    )


def render_page(tz: str | None, **offers: object) -> str:
    """`offers` tell the page which of its optional parts the server has routes for."""
    starter = (_HERE / "starter.js").read_text(encoding="utf-8")
    zone = None if tz is None else shifted_zone(tz).key
    return _document().render("onbar builder", {"zone": zone, "starter": starter, **offers})


# Every toolbox's app holds its page, so those that are alike hold one copy.
_shared_page = cache(render_page)


def page_policy(frame_ancestors: Collection[str]) -> str:
    ancestors = " ".join(frame_ancestors) or "'none'"
    return f"{_document().policy}; frame-ancestors {ancestors}"


def create_app(
    toolbox: Toolbox,
    *,
    agent: Agent | None = None,
    tz: str | None = None,
    command: str = "onbar builder",
    publish: bool = False,
    token: str | None = None,
    require_token: bool = True,
    hosts: Collection[str] = LOOPBACK_HOSTS,
    frame_ancestors: Collection[str] = (),
) -> FastAPI:
    """The page and its server, for the toolbox's flow. Serve it, or mount it at any path of another app.

    agent: for the chat; by default one with the model in ONBAR_MODEL. With no model, all else works.
    tz: the zone in which times are first shown; by default the user's last choice, or UTC.
    command: the one that started this server, which the chat repeats when it asks for a model.
    publish: lets the user publish to the tenant's library, which its other flows can use.
    token: what `?token=` must be; by default a new secret. It is kept as `app.state.token`.
    require_token: False only where the host's own login guards every request to the mount.
    hosts: the names by which a browser may reach it.
    frame_ancestors: origins, or "'self'", whose pages may show it in a frame.
    """
    if agent is not None and getattr(agent, "toolbox", None) is not toolbox:
        raise UsageError("agent must be an Agent on the same toolbox, such as Agent(toolbox, model)")
    if isinstance(hosts, str) or isinstance(frame_ancestors, str):
        raise UsageError("hosts and frame_ancestors are each a list of names, not one name")
    if token is not None and not (require_token and _TOKEN.fullmatch(token)):
        raise UsageError("a token has at least 16 letters, digits or -._~, and needs require_token=True")
    for origin in frame_ancestors:
        if not _ORIGIN.fullmatch(origin):
            raise UsageError(
                f'a frame ancestor is "\'self\'" or such as "https://example.com", not {origin!r}'
            )
    page = _shared_page(tz, publish=publish)

    notifier = ChangeNotifier()
    chat = Chat(agent or Agent(toolbox), notifier, command)
    feed = Feed(toolbox, chat, notifier)

    async def close() -> None:
        feed.close()
        await chat.close()

    app = FastAPI(title="onbar builder", openapi_url=None, redirect_slashes=False)
    app.state.token = (token or secrets.token_urlsafe(24)) if require_token else None
    app.state.close = close
    app.state.chat = chat
    app.add_api_route("/", lambda: HTMLResponse(page))
    for router in (
        draft_routes(toolbox, feed, notifier),
        editor_routes(toolbox),
        chart_routes(toolbox),
        drawing_routes(toolbox),
        chat_routes(chat),
        replay_routes(toolbox),
        history_routes(toolbox, publish),
    ):
        app.include_router(router, prefix="/api")
    answer_refusals(app)
    app.add_middleware(
        Guard,
        token=app.state.token,
        hosts=hosts,
        body_bytes=body_bytes(toolbox.runtime.limits),
        policy=page_policy(frame_ancestors),
    )
    return app


def body_bytes(limits: Limits) -> int:
    return max(_LEAST_BODY_BYTES, _BODY_BYTES_A_SOURCE_BYTE * 1024 * limits.source_kb)


def answer_refusals(app: FastAPI) -> None:
    app.add_exception_handler(OnbarError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return reply({"error": f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"}, 400)
    return reply({"error": str(error)}, 503 if isinstance(error, BusyError) else 400)

"""One ASGI app for every tenant and flow of a host."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Collection
from contextlib import ExitStack

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import Response
from starlette.types import Receive, Scope, Send

from onbar.builder.app import create_app
from onbar.builder.guard import LOOPBACK_HOSTS
from onbar.builder.open_flows import Builder, OpenFlows
from onbar.builder.routes import reply
from onbar.core.errors import UsageError
from onbar.store import Store
from onbar.store.errors import StoreError
from onbar.tools import Toolbox

_log = logging.getLogger(__name__)


def create_host_app(
    store: Store,
    authenticate: Callable[[Request], str | Awaitable[str | None] | None],
    *,
    toolbox: Callable[[Store, str], Toolbox] = Toolbox,
    hosts: Collection[str] = LOOPBACK_HOSTS,
    idle_seconds: float = 60,
) -> FastAPI:
    """The builder of each flow that the request's tenant has, at `flows/ID/`.

    authenticate: gives a request's tenant, or None to refuse it. It may be async.
    toolbox: makes the toolbox for a tenant's view of the store and a flow's id.
    hosts: the names by which a browser may reach it.
    idle_seconds: how long a toolbox stays open after its last request.
    """
    if isinstance(hosts, str):
        raise UsageError("hosts is a list of names, not one name")

    def open_flow(tenant: str, flow: str) -> Builder:
        view = store.for_tenant(tenant)
        try:
            view.flow(flow)
        except UsageError:
            # The store's own message says where the store is.
            raise HTTPException(404, "There is no such flow.") from None
        with ExitStack() as stack:
            box = stack.enter_context(toolbox(view, flow))
            page = create_app(box, require_token=False, hosts=hosts)
            page.add_exception_handler(StoreError, _store_failure)
            stack.pop_all()
        return box, page

    flows = OpenFlows(open_flow, idle_seconds)

    async def builder(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        answer = await asyncio.to_thread(authenticate, Request(scope))
        tenant = await answer if inspect.isawaitable(answer) else answer
        if not isinstance(tenant, str):
            raise HTTPException(401, "Log in first.")
        async with flows.use(tenant, scope["path_params"]["flow"]) as (_, page):
            return await page(scope, receive, send)

    app = FastAPI(title="onbar", openapi_url=None)
    app.state.close = flows.close
    app.mount("/flows/{flow}", builder)
    app.add_exception_handler(HTTPException, _refusal)
    app.add_exception_handler(StoreError, _store_failure)
    return app


def _refusal(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return reply({"error": error.detail}, error.status_code)


def _store_failure(_: Request, error: Exception) -> Response:
    _log.error("the store failed: %s", error)
    return reply({"error": "The store is not available. Try again soon."}, 503)

"""What `onbar builder` serves: for the store's owner, so it adds the other flows and data files."""

import secrets
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from starlette.types import Receive, Scope, Send

from onbar.builder.app import answer_refusals, create_app, page_policy, render_page
from onbar.builder.data_routes import MOST_FILE_BYTES, data_routes
from onbar.builder.flow_routes import FlowList, flow_routes
from onbar.builder.guard import LOOPBACK_HOSTS, Guard
from onbar.builder.open_flows import Builder, OpenFlows
from onbar.core.errors import UsageError
from onbar.market.reading.options import Options
from onbar.tools import Toolbox
from onbar.tools.agent import Agent

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_IDLE_SECONDS = 60


def create_local_app(
    first: Toolbox,
    parse_options: Callable[[str], Options],
    *,
    model: "str | Model | None" = None,
    tz: str | None = None,
    command: str = "onbar builder",
) -> FastAPI:
    """`?flow=ID` chooses a flow, by default that of `first`, whose markets and runtime all of them share.

    A folder is the draft of one flow, so a toolbox on a folder is the only one that is served.
    parse_options: reads the data options that the user typed beside a file.
    """
    store = first.store

    def page_of(box: Toolbox) -> FastAPI:
        return create_app(box, agent=Agent(box, model), command=command, publish=True, require_token=False)

    def open_flow(_tenant: str, id: str) -> Builder:
        if id not in {state.id for state in store.flows()}:
            raise UsageError(f'The flow "{id}" has been renamed or deleted. Choose one under Flows.')
        with ExitStack() as stack:
            box = Toolbox(store, id, markets=first.markets, runtime=first.runtime, tz=tz)
            page = page_of(stack.enter_context(box))
            stack.pop_all()
        return box, page

    opened = OpenFlows(open_flow, _IDLE_SECONDS)
    flows = FlowList(store, opened, first.flow.id)

    def flow_of(request: Request) -> str:
        return request.query_params.get("flow", flows.home)

    def show_page(request: Request) -> HTMLResponse:
        data_file = {"options": f"--tz {tz}" if tz else "", "mostBytes": MOST_FILE_BYTES}
        flow = None if first.folder else flow_of(request)
        return HTMLResponse(render_page(tz, publish=True, flow=flow, dataFile=data_file))

    async def chosen_flow(scope: Scope, receive: Receive, send: Send) -> None:
        async with opened.use(store.tenant, flow_of(Request(scope))) as (_, page):
            await page(scope, receive, send)

    app = FastAPI(title="onbar builder", openapi_url=None, redirect_slashes=False)
    app.state.token = secrets.token_urlsafe(24)
    app.add_api_route("/", show_page)
    app.include_router(data_routes(first.markets, parse_options), prefix="/api")
    if first.folder:
        only = page_of(first)
        app.state.close = only.state.close
        app.mount("/", only)
    else:
        app.state.close = opened.close
        app.include_router(flow_routes(flows), prefix="/api")
        app.mount("/", chosen_flow)
    answer_refusals(app)
    # Base64 adds a third to a file. A flow's own routes have their own, lower limit.
    body_bytes = MOST_FILE_BYTES * 3 // 2
    app.add_middleware(
        Guard, token=app.state.token, hosts=LOOPBACK_HOSTS, body_bytes=body_bytes, policy=page_policy(())
    )
    return app

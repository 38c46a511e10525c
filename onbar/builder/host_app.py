"""One ASGI app for every tenant and flow of a host."""

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack

from fastapi import FastAPI, Request
from fastapi.responses import Response
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from onbar.builder.api import create_api
from onbar.builder.api.context import Context, existing_flow
from onbar.builder.app import answer_refusals, body_bytes, create_app
from onbar.builder.guard import LOOPBACK_HOSTS, Guard
from onbar.builder.open_flows import Builder, OpenFlows
from onbar.builder.routes import reply
from onbar.builder.tenant_gate import TENANT, Authenticate, TenantGate
from onbar.builder.threads import in_thread
from onbar.core.errors import QuotaError, UsageError
from onbar.core.limits import Limits
from onbar.core.quota import Quota
from onbar.runtime import Runtime
from onbar.store import MergeConflictError, Store, StoreError
from onbar.tools import Markets, Toolbox
from onbar.tools.agent import Agent
from onbar.tools.markets import MarketSource

_STATUSES = {StoreError: 503, QuotaError: 403, MergeConflictError: 409}


def create_host_app(
    store: Store,
    authenticate: Authenticate,
    *,
    runtime: Runtime | None = None,
    markets: Markets | Mapping[str, MarketSource] | Callable[[str], Markets] | None = None,
    limits: Callable[[str], Limits | None] = lambda tenant: None,
    quota: Callable[[str], Quota | None] = lambda tenant: None,
    toolbox: Callable[..., Toolbox] = Toolbox,
    agent: Callable[[Toolbox], Agent] = Agent,
    publish: bool = False,
    hosts: Collection[str] = LOOPBACK_HOSTS,
    idle_seconds: float = 60,
    open_flows: int = 1000,
    open_flows_per_tenant: int = 20,
) -> FastAPI:
    """The builder of each flow that the request's tenant has, at `flows/ID/`, and the HTTP API at `v1/`.

    authenticate: gives a request's tenant, or None to refuse it. It may be async.
    runtime: shared fairly among the tenants; by default the app starts its own.
    markets: every tenant's, or a function that gives one tenant's; by default the presets.
    limits, quota: give a tenant's, or None for the defaults.
    toolbox: called as `Toolbox` is, with the tenant's store, the flow's id, `runtime` and `markets`.
    agent: makes the agent of a toolbox's chat.
    publish: lets users publish to their tenant's library.
    hosts: the names by which a browser may reach it.
    idle_seconds: how long a toolbox stays open after its last request.
    open_flows, open_flows_per_tenant: the most toolboxes at once. The longest idle one makes room.
    """
    if isinstance(hosts, str):
        raise UsageError("hosts is a list of names, not one name")
    if not 1 <= open_flows_per_tenant <= open_flows:
        raise UsageError("open_flows_per_tenant must be at least 1, and at most open_flows")
    offered = markets if callable(markets) or isinstance(markets, Markets) else Markets(markets)
    shared, concealed = runtime or Runtime(), store.concealed()

    def store_of(tenant: str) -> Store:
        return concealed.for_tenant(tenant, quota=quota(tenant))

    def open_flow(tenant: str, flow: str) -> Builder:
        view = store_of(tenant)
        existing_flow(view, flow)
        own = {
            "runtime": shared.for_tenant(tenant, limits=limits(tenant), quota=view.quota),
            "markets": offered(tenant) if callable(offered) else offered,
        }
        with ExitStack() as stack:
            box = stack.enter_context(toolbox(view, flow, **own))
            page = create_app(box, agent=agent(box), publish=publish, require_token=False, hosts=hosts)
            _answer_faults(page)
            stack.pop_all()
        return box, page

    flows = OpenFlows(open_flow, idle_seconds, open_flows, open_flows_per_tenant)

    async def builder(scope: Scope, receive: Receive, send: Send) -> None:
        async with flows.use(scope[TENANT], scope["path_params"]["flow"]) as (_, page):
            await page(scope, receive, send)

    async def close() -> None:
        await flows.close()
        if runtime is None:
            await in_thread(shared.close)

    api = create_api(Context(store_of, flows), publish=publish)
    api.add_middleware(
        Guard,
        token=None,
        hosts=hosts,
        body_bytes=body_bytes(shared.limits),
        policy="default-src 'none'; frame-ancestors 'none'",
        counts_requests=False,
    )
    gate = TenantGate(authenticate)
    app = FastAPI(title="onbar", openapi_url=None)
    app.state.close = close
    app.mount("/flows/{flow}", gate.around(builder))
    app.mount("/v1", gate.around(api))
    for each in (app, api):
        answer_refusals(each)
        _answer_faults(each)
    return app


def _answer_faults(app: FastAPI) -> None:
    for kind in (HTTPException, *_STATUSES):
        app.add_exception_handler(kind, _refusal)


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = reply({"error": error.detail}, error.status_code)
        response.headers.update(error.headers or {})
        return response
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return reply({"error": str(error)}, status)

"""Version 1 of the HTTP API, for hosts with a front end of their own."""

from importlib.util import find_spec

from fastapi import FastAPI

from onbar.builder.api import chat, flows, mcp_http, runs, tools, updates
from onbar.builder.api.context import Context
from onbar.builder.api.models import Error


def create_api(context: Context, *, publish: bool) -> FastAPI:
    api = FastAPI(
        title="onbar",
        version="1",
        description="Every request goes through the host's own login. Times are epoch milliseconds.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={
            "4XX": {"model": Error, "description": "Refused, and nothing was changed"},
            503: {"model": Error, "description": "The server is busy, or its store is away"},
        },
    )
    api.state.context = context
    for part in (flows, tools, chat, runs, updates):
        api.include_router(part.router)
    if publish:
        api.include_router(flows.publishing)
    if find_spec("mcp"):
        api.include_router(mcp_http.router)
    return api

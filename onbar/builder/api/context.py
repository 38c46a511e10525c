"""What a route is given. Each is the tenant's own, so no route can name another's."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from onbar.builder.chat import Chat
from onbar.builder.open_flows import Builder, OpenFlows
from onbar.builder.tenant_gate import TENANT
from onbar.builder.threads import in_thread
from onbar.core.errors import UsageError
from onbar.store import Flow, Store
from onbar.tools import Toolbox


@dataclass(frozen=True)
class Context:
    store_of: Callable[[str], Store]
    flows: OpenFlows


def existing_flow(store: Store, id: str) -> Flow:
    try:
        return store.flow(id)
    except UsageError:
        raise HTTPException(404, "There is no such flow.") from None


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Shared = Annotated[Context, Depends(_context)]


async def _store(request: Request, context: Shared) -> Store:
    return await in_thread(context.store_of, request.scope[TENANT])


TenantStore = Annotated[Store, Depends(_store)]


async def _flow(store: TenantStore, flow: Annotated[str, Path(description="The flow's id")]) -> Flow:
    return await in_thread(existing_flow, store, flow)


StoredFlow = Annotated[Flow, Depends(_flow)]


async def _builder(store: TenantStore, flow: StoredFlow, context: Shared) -> AsyncIterator[Builder]:
    async with context.flows.use(store.tenant, flow.id) as builder:
        yield builder


async def _box(builder: Annotated[Builder, Depends(_builder)]) -> Toolbox:
    return builder[0]


async def _chat(builder: Annotated[Builder, Depends(_builder)]) -> Chat:
    chat: Chat = builder[1].state.chat
    return chat


OpenBox = Annotated[Toolbox, Depends(_box)]
OpenChat = Annotated[Chat, Depends(_chat)]

"""Lists, creates, renames and deletes a tenant's flows."""

import asyncio

from fastapi import APIRouter
from fastapi.responses import Response

from onbar.builder.open_flows import OpenFlows
from onbar.builder.routes import Name, reply
from onbar.chart.state import Part
from onbar.core.errors import UsageError
from onbar.store import Store


class FlowName(Part):
    id: Name


class Renaming(FlowName):
    new_id: Name


class FlowList:
    """Each change closes the id's builder, whose last run would pass for that of a later flow of that id."""

    def __init__(self, store: Store, opened: OpenFlows, home: str) -> None:
        self.store = store
        self.home = home
        """The flow of an address that names none."""
        self._opened = opened

    async def create(self, id: str) -> None:
        if id in await self._ids():
            raise UsageError(f'there is already a flow "{id}"; choose another id')
        await self._opened.drop(self.store.tenant, id)
        await asyncio.to_thread(self.store.flow, id, create=True)

    async def rename(self, id: str, new_id: str) -> None:
        async with self._opened.use(self.store.tenant, id) as (_, page):
            if page.state.chat.busy:
                raise UsageError(f'The agent is working on "{id}". Wait for it, or stop it.')
        await asyncio.to_thread(self.store.rename_flow, id, new_id)
        if self.home == id:
            self.home = new_id
        for each in (id, new_id):
            await self._opened.drop(self.store.tenant, each)

    async def delete(self, id: str) -> None:
        others = [each for each in await self._ids() if each != id]
        if not others:
            raise UsageError(f'"{id}" is the only flow. Create another before you delete it.')
        await asyncio.to_thread(self.store.delete_flow, id)
        if self.home == id:
            self.home = others[0]
        await self._opened.drop(self.store.tenant, id)

    async def _ids(self) -> list[str]:
        return [state.id for state in await asyncio.to_thread(self.store.flows)]


def flow_routes(flows: FlowList) -> APIRouter:
    router = APIRouter()

    @router.post("/flows")
    def listing() -> Response:
        return reply([state.to_dict() for state in flows.store.flows()])

    @router.post("/flows/create")
    async def create(flow: FlowName) -> None:
        await flows.create(flow.id)

    @router.post("/flows/rename")
    async def rename(flow: Renaming) -> None:
        await flows.rename(flow.id, flow.new_id)

    @router.post("/flows/delete")
    async def delete(flow: FlowName) -> Response:
        await flows.delete(flow.id)
        return reply(flows.home)

    return router

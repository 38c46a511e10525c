"""Flows, and what is stored with each."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response
from pydantic import Field

from onbar.builder.api.context import OpenBox, OpenChat, Shared, StoredFlow, TenantStore
from onbar.builder.api.models import Answer, Body, Count, Params, Serial
from onbar.builder.routes import Name, reply
from onbar.builder.threads import in_thread
from onbar.store import Approval, Draft, FlowState
from onbar.store.flow import Revision

router = APIRouter(tags=["flows"])
publishing = APIRouter(tags=["flows"])


class NewFlow(Body):
    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=128)]


class Files(Body):
    files: dict[Name, str]
    """All of them, by path. One that is left out is deleted."""
    base_revision: Count
    """The revision that was edited. What others have saved since is kept."""


class Choice(Body):
    market: Name | None = None
    params: Params | None = None
    """They replace all earlier values."""


class Settings(Answer):
    market: str
    params: Params
    markets: dict[str, str]
    """Those on offer, each with a description."""


class Decision(Body):
    id: Name
    version: Serial
    approved: bool


class Publishing(Body):
    id: Name
    revision: Count


class Published(Answer):
    id: str
    version: int


@router.get("/flows", response_model=list[FlowState])
def list_flows(store: TenantStore) -> Response:
    return reply([each.to_dict() for each in store.flows()])


@router.post("/flows", response_model=FlowState)
def create_flow(store: TenantStore, new: NewFlow) -> Response:
    """A flow that exists is left as it is, so the request can be repeated."""
    return reply(store.flow(new.id, create=True).state().to_dict())


@router.get("/flows/{flow}", response_model=FlowState)
def get_flow(flow: StoredFlow) -> Response:
    return reply(flow.state().to_dict())


@router.delete("/flows/{flow}", status_code=204)
async def delete_flow(store: TenantStore, flow: StoredFlow, context: Shared) -> None:
    """What was published from it stays."""
    await in_thread(store.delete_flow, flow.id)
    await context.flows.drop(store.tenant, flow.id)


@router.get("/flows/{flow}/files", response_model=Draft)
def get_files(flow: StoredFlow, revision: Count | None = None) -> Response:
    return reply(asdict(flow.draft(revision)))


@router.put("/flows/{flow}/files", response_model=Draft)
def save_files(box: OpenBox, given: Files) -> Response:
    """Saves the next revision, as the user. The answer is 409 if another writer changed the same lines."""
    return reply(asdict(box.save(given.files, base_revision=given.base_revision)))


@router.get("/flows/{flow}/revisions", response_model=list[Revision])
def list_revisions(
    flow: StoredFlow, limit: Annotated[int, Query(ge=1, le=200)] = 50, before: Count | None = None
) -> Response:
    """Newest first."""
    return reply([each.to_dict() for each in flow.revisions(limit=limit, before=before)])


@router.get("/flows/{flow}/settings", response_model=Settings)
async def get_settings(box: OpenBox) -> Response:
    market, params = await in_thread(lambda: (box.preview.market, box.preview.params))
    return reply({"market": market, "params": params, "markets": box.markets.descriptions})


@router.patch("/flows/{flow}/settings", status_code=204)
async def change_settings(box: OpenBox, choice: Choice) -> None:
    """The preview's market and params."""
    await in_thread(box.preview.configure, market=choice.market, params=choice.params)


@router.get("/flows/{flow}/approvals", response_model=list[Approval])
def list_approvals(flow: StoredFlow) -> Response:
    return reply([each.to_dict() for each in flow.approvals()])


@router.post("/flows/{flow}/approvals", status_code=204)
async def decide(chat: OpenChat, decision: Decision) -> None:
    """The user's answer to a pending proposal of an indicator. An agent that asked goes on."""
    await chat.decide(decision.id, decision.version, decision.approved)


@publishing.post("/flows/{flow}/versions", response_model=Published)
async def publish(box: OpenBox, asked: Publishing) -> Response:
    """Makes a revision the next version of `id` in the tenant's library."""
    draft = await in_thread(box.flow.draft, asked.revision)
    version = await in_thread(box.store.publish, draft, asked.id, runtime=box.runtime)
    return reply({"id": version.id, "version": version.version})

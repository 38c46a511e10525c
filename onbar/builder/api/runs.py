"""Runs of a draft, and events: the preview's, and those collected for a published flow."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Query
from fastapi.responses import Response

from onbar.builder.api.context import OpenBox, TenantStore
from onbar.builder.api.models import Answer, Body, Count, Params, Serial
from onbar.builder.routes import Name, reply
from onbar.builder.threads import in_thread
from onbar.chart.state import TimeMs
from onbar.core.errors import BusyError, UsageError
from onbar.runtime.event import Event
from onbar.tools import Preview, Toolbox

if TYPE_CHECKING:
    from onbar.runtime import Result

router = APIRouter(tags=["runs"])
PageSize = Annotated[int, Query(ge=1, le=1000)]


class RunRequest(Body):
    revision: Count | None = None
    """By default the latest."""
    market: Name | None = None
    """By default the preview's."""
    params: Params | None = None
    """In place of the declared defaults."""
    start: TimeMs | None = None
    """With `end` (exclusive), on the bars' opening times."""
    end: TimeMs | None = None
    outputs: bool = False
    """Whether to give what it draws, which has a value for each bar."""


class Run(Answer):
    revision: int
    market: str
    status: Literal["ok", "invalid", "failed"]
    issues: list[dict[str, Any]]
    """What is wrong with the files, each with its place and repair."""
    problem: str | None
    """A cause outside the files."""
    result: dict[str, Any] | None
    """As `Result.to_dict()`, or null where nothing ran."""


class Events(Answer):
    events: list[Event]
    total: int
    next_offset: int | None


class PreviewEvents(Events):
    revision: int
    status: Literal["ok", "failed"]
    """A run that failed may lack some."""


@router.post("/flows/{flow}/runs", response_model=Run)
async def run(box: OpenBox, asked: RunRequest) -> Response:
    """Runs a revision, and stores nothing. What the definition does wrong is in the answer, which is 200."""

    def work() -> Response:
        status = box.status(asked.revision)
        revision, market = status.draft.revision, asked.market or box.preview.market
        bars = box.markets.bars(market)
        if not status.runnable:
            return _described(Preview(revision, market, issues=status.issues), asked.outputs)
        result = box.runtime.run(
            status.draft.definition,
            bars,
            asked.params,
            start=asked.start,
            end=asked.end,
            resolver=box.store,
            others=box.markets.others(bars),
        )
        return _described(Preview(revision, market, result, result.issues), asked.outputs)

    return await in_thread(work)


@router.get("/flows/{flow}/preview", response_model=Run)
async def get_preview(box: OpenBox, outputs: bool = False) -> Response:
    """The run that the chart shows: the latest revision, with the settings. It waits up to 30 s for it."""
    return await in_thread(lambda: _described(_preview(box), outputs))


@router.get("/flows/{flow}/events", response_model=PreviewEvents)
async def list_preview_events(
    box: OpenBox, event: Name | None = None, offset: Count = 0, limit: PageSize = 100
) -> Response:
    """Oldest first."""
    preview = await in_thread(_preview, box)
    if preview.result is None or preview.status == "invalid":
        raise UsageError(
            f"Revision {preview.revision} cannot run, so it has no events. Its preview says why."
        )
    events = [each for each in preview.result.events if event in (None, each.event)]
    return reply(
        {
            "revision": preview.revision,
            "status": preview.status,
            "events": [each.to_dict() for each in events[offset : offset + limit]],
            "total": len(events),
            "next_offset": offset + limit if offset + limit < len(events) else None,
        }
    )


@router.get("/published/{id}/events", response_model=Events)
def list_collected_events(
    store: TenantStore,
    id: str,
    version: Serial | None = None,
    symbol: Name | None = None,
    timeframe: Name | None = None,
    event: Name | None = None,
    start: TimeMs | None = None,
    end: TimeMs | None = None,
    offset: Count = 0,
    limit: PageSize = 100,
) -> Response:
    """Those that the host has collected for the tenant, in the order in which they became known."""
    from onbar.history.querying import Filters, events

    filters = Filters(version=version, symbol=symbol, timeframe=timeframe, event=event, start=start, end=end)
    return reply(events(store, id, limit=limit, offset=offset, **filters).to_dict())


def _preview(box: Toolbox) -> Preview:
    if (preview := box.preview.wait()) is None:
        raise BusyError("The preview is still being calculated. Ask again.")
    return preview


def _described(run: Preview, outputs: bool) -> Response:
    return reply(
        {
            "revision": run.revision,
            "market": run.market,
            "status": run.status,
            "issues": [issue.to_dict() for issue in run.issues],
            "problem": run.problem,
            "result": None if run.result is None else _plain(run.result, outputs),
        }
    )


def _plain(result: "Result", outputs: bool) -> dict[str, Any]:
    return (result if outputs else replace(result, outputs={})).to_dict()

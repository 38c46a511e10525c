"""The requests that the page makes. They are the page's own, and no API for others."""

import json
from typing import Annotated, Any

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr

from onbar.builder.chat import Chat
from onbar.builder.feed import Feed
from onbar.builder.notifier import ChangeNotifier
from onbar.builder.threads import OwnThreadRoute
from onbar.chart.page.paintings import painting_problems, painting_scene
from onbar.chart.state import Part, TimeMs, TimeRange
from onbar.core.errors import UsageError
from onbar.tools import Toolbox

Name = Annotated[str, Field(max_length=300)]
Pixels = Annotated[int, Field(ge=1, le=8000)]
MESSAGE_CHARACTERS = 20_000


class Known(Part):
    tags: Annotated[dict[Name, Name], Field(max_length=20)]


class Settings(Part):
    market: Name | None = None
    params: dict[Name, StrictBool | StrictInt | StrictFloat | StrictStr] | None = None


class Viewport(TimeRange):
    serial: int
    """The last request for a view, by the agent, that the page had taken up."""


class Decision(Part):
    id: Name
    version: int
    approved: bool


class ChatMessage(Part):
    text: Annotated[str, Field(pattern=r"\S", max_length=MESSAGE_CHARACTERS)]


class LayerView(Part):
    layer: Name
    width: Pixels
    height: Pixels
    start: TimeMs
    end: TimeMs
    price_min: float | None = None
    price_max: float | None = None
    log_scale: bool = False


def reply(content: object, status: int = 200) -> Response:
    """In ASCII, since a definition's strings may hold half of a surrogate pair."""
    text = json.dumps(content, allow_nan=False, separators=(",", ":"))
    return Response(text, status, media_type="application/json")


def draft_routes(box: Toolbox, feed: Feed, notifier: ChangeNotifier) -> APIRouter:
    router = APIRouter(route_class=OwnThreadRoute)

    @router.post("/changes")
    async def changes(known: Known) -> Response:
        return reply(await feed.changes(known.tags))

    @router.post("/title")
    def title(arguments: dict[str, Any]) -> Response:
        return _call(box, "update_title", arguments)

    @router.post("/settings")
    def settings(chosen: Settings) -> None:
        box.preview.configure(market=chosen.market, params=chosen.params)
        notifier.notify()

    return router


def chart_routes(box: Toolbox) -> APIRouter:
    router = APIRouter(route_class=OwnThreadRoute)

    @router.post("/display")
    def display(arguments: dict[str, Any]) -> Response:
        return _call(box, "set_chart_display", arguments)

    @router.post("/viewport")
    def viewport(view: Viewport) -> None:
        # A pan that was on its way while the agent moved the view is no longer what the user sees.
        box.set_user_viewport(view.start_ms, view.end_ms, serial=view.serial)

    @router.post("/paint")
    def paint(asked: LayerView) -> Response:
        from onbar.runtime import View

        preview = box.preview.current()
        result = preview.result if preview else None
        # The page may be one edit behind. It asks again when it has the new run.
        if result is None or result.outputs.get(asked.layer, {}).get("kind") != "layer":
            return reply(None)
        painting = box.runtime.paint(result, asked.layer, View(**asked.model_dump(exclude={"layer"})))
        return reply(
            {"painting": painting_scene(painting), "problems": painting_problems(asked.layer, painting)}
        )

    return router


def chat_routes(chat: Chat) -> APIRouter:
    router = APIRouter(route_class=OwnThreadRoute)

    @router.post("/chat/send")
    async def send(message: ChatMessage) -> None:
        chat.send(message.text)

    @router.post("/chat/stop")
    async def stop() -> None:
        await chat.stop()

    @router.post("/chat/clear")
    async def clear() -> None:
        await chat.clear()

    @router.post("/chat/decide")
    async def decide(decision: Decision) -> None:
        await chat.decide(decision.id, decision.version, decision.approved)

    return router


def _call(box: Toolbox, tool: str, arguments: dict[str, Any]) -> Response:
    outcome = box.call(tool, arguments)
    if not outcome.ok:
        raise UsageError(outcome.result)
    return reply(outcome.data)

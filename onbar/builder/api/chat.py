"""The chat with the built-in agent."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import Response

from onbar.builder.api.context import OpenChat
from onbar.builder.api.models import Answer
from onbar.builder.routes import ChatMessage, reply
from onbar.builder.threads import in_thread

router = APIRouter(tags=["chat"])


class Entry(Answer):
    id: int
    kind: Literal["user", "assistant", "note", "error", "step", "files", "proposal"]
    text: str = ""
    """Of the first four kinds."""
    tool: str = ""
    """Of a step, with its `result`."""
    result: str = ""
    status: str = ""
    """A step is running, ok or failed. A proposal is pending, approved or declined."""
    revision: int = 0
    """Of files, with their `paths`."""
    paths: tuple[str, ...] = ()
    indicator: str = ""
    """Of a proposal, with its `version` and `reason`."""
    version: int = 0
    reason: str = ""


class Conversation(Answer):
    model: str | None
    setup: str | None
    """Why the chat is off, if it is."""
    busy: bool
    """Whether this server process is taking a turn."""
    entries: list[Entry]


@router.get("/flows/{flow}/chat", response_model=Conversation)
async def get_chat(chat: OpenChat) -> Response:
    return reply(await in_thread(chat.scene))


@router.post("/flows/{flow}/chat", status_code=202, response_class=Response)
async def send_message(chat: OpenChat, message: ChatMessage) -> None:
    """Starts the agent's turn. Each of its steps is a `chat_changed` among the updates."""
    chat.send(message.text)


@router.post("/flows/{flow}/chat/stop", status_code=204)
async def stop_turn(chat: OpenChat, _: dict[str, object]) -> None:
    """The body is `{}`. The turn's edits stay."""
    await chat.stop()


@router.delete("/flows/{flow}/chat", status_code=204)
async def clear_chat(chat: OpenChat) -> None:
    await chat.clear()

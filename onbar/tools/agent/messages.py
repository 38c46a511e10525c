"""Stored turns as a history that every provider takes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from onbar.tools.agent.conversation import Turn

_SURROGATE = re.compile("[\ud800-\udfff]")
_INTERRUPTED = "The turn ended before this call returned. Call get_flow_state to see whether it took effect."


def encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def from_user(text: str) -> ModelRequest:
    return ModelRequest([UserPromptPart(text)])


def tool_return(call: ToolCallPart, text: str, ok: bool) -> ToolReturnPart:
    return ToolReturnPart(call.tool_name, text, call.tool_call_id, outcome="success" if ok else "failed")


def to_json(messages: list[ModelMessage]) -> list[Any]:
    """Empty where they cannot be written, as with half a surrogate pair; the turn is then kept in brief."""
    try:
        return list(ModelMessagesTypeAdapter.dump_python(messages, mode="json"))
    except ValueError:
        return []


def history(turns: Sequence[Turn]) -> list[ModelMessage]:
    return [message for turn in turns for message in _in_full(turn) or _in_brief(turn)]


def _in_full(turn: Turn) -> list[ModelMessage]:
    try:
        messages = ModelMessagesTypeAdapter.validate_python(turn.messages)
    except ValidationError:
        return []  # Another version of pydantic-ai wrote them.
    if not messages:
        return []
    messages = _with_every_call_answered(messages)
    # The user read the reply, which is not always what the model last said.
    if isinstance(messages[-1], ModelRequest):
        messages.append(_reply(turn))
    elif messages[-1].text != turn.text("reply"):
        messages[-1] = _reply(turn)
    return messages


def _in_brief(turn: Turn) -> list[ModelMessage]:
    return [from_user(turn.text("request")), _reply(turn)] if turn.progress else []


def _reply(turn: Turn) -> ModelResponse:
    return ModelResponse([TextPart(turn.text("reply") or "(This turn was interrupted.)")])


def _with_every_call_answered(messages: list[ModelMessage]) -> list[ModelMessage]:
    """Providers reject a call without a result, and a turn can end anywhere."""
    if isinstance(messages[-1], ModelResponse) and messages[-1].tool_calls:
        messages = [*messages, ModelRequest([])]
    match messages:
        case [*earlier, ModelResponse() as calls, ModelRequest() as results]:
            missing = [
                tool_return(call, _INTERRUPTED, False) for call in calls.tool_calls[len(results.parts) :]
            ]
            return [*earlier, calls, replace(results, parts=[*results.parts, *missing])]
    return messages

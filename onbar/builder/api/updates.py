"""A flow's changes, as server-sent events."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.sse import EventSourceResponse, ServerSentEvent

from onbar.builder.api.context import OpenBox, OpenChat
from onbar.builder.threads import in_thread
from onbar.core.errors import OnbarError
from onbar.tools import Update

router = APIRouter(tags=["updates"])
_MOST_UNSENT = 1000


@router.get("/flows/{flow}/updates", response_class=EventSourceResponse)
async def follow_updates(
    box: OpenBox, chat: OpenChat, seconds: Annotated[int, Query(ge=0, le=3600)] = 300
) -> AsyncIterator[ServerSentEvent]:
    """The first event is `ready`: read what you show after it, since nothing is replayed. The rest are
    `files_updated`, `preview_ready`, `proposal`, `chart_changed`, `title_changed` and `chat_changed`. Each
    has JSON data with the `revision`. The stream ends after `seconds`, and the client then connects again.
    """
    unsent: deque[Update] = deque(maxlen=_MOST_UNSENT)
    notifier = chat.notifier
    deadline = asyncio.get_running_loop().time() + seconds
    # A deleted flow or a failing store ends the stream, and the client's next request is told why.
    with ExitStack() as stack, notifier.listen() as changed, suppress(OnbarError):
        stack.callback(await in_thread(box.subscribe, unsent.append))
        stack.callback(await in_thread(box.watch, notifier.notify))
        shown, state = await in_thread(lambda: (chat.scene(), box.flow.state()))
        yield _event("ready", state.revision)
        while await _is_set_before(changed, deadline) and not chat.closed and len(unsent) < _MOST_UNSENT:
            changed.clear()
            while unsent:
                update = unsent.popleft()
                yield _event(update.kind, update.revision, **update.data)
            scene, state = await in_thread(lambda: (chat.scene(), box.flow.state()))
            if scene != shown:
                shown = scene
                yield _event("chat_changed", state.revision, busy=scene["busy"])


async def _is_set_before(changed: asyncio.Event, deadline: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await changed.wait()
    return asyncio.get_running_loop().time() < deadline


def _event(kind: str, revision: int, /, **data: object) -> ServerSentEvent:
    return ServerSentEvent(event=kind, raw_data=json.dumps({"revision": revision, **data}))

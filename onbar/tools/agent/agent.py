"""The agent, as a host sees it."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING

from onbar.core.errors import BusyError, UsageError
from onbar.tools.agent.conversation import Conversation
from onbar.tools.agent.progress import Progress, Reply
from onbar.tools.instructions import INSTRUCTIONS
from onbar.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from pydantic_ai.models import Model
    from pydantic_ai.settings import ModelSettings

MODEL_VARIABLE = "ONBAR_MODEL"
_MOST_REQUEST_CHARACTERS = 100_000
_OnProgress = Callable[[Progress], object]


class Agent:
    """The conversation is kept with the flow, in the store, so any agent on that flow continues it."""

    def __init__(
        self,
        toolbox: Toolbox,
        model: "str | Model | None" = None,
        *,
        max_steps: int = 40,
        instructions: str = "",
        model_settings: "ModelSettings | None" = None,
    ) -> None:
        """Nothing is loaded or contacted until the first turn.

        model: "provider:name", or a pydantic-ai model; by default ONBAR_MODEL.
        max_steps: requests to the model in one turn.
        instructions: the host's own, added to the built-in ones.
        """
        if not isinstance(max_steps, int) or isinstance(max_steps, bool) or max_steps < 1:
            raise UsageError(f"max_steps must be a whole number of at least 1, not {max_steps!r}")
        self.toolbox = toolbox
        self.model = model or os.environ.get(MODEL_VARIABLE) or None
        self.max_steps = max_steps
        self.instructions = f"{INSTRUCTIONS}\n{instructions}".rstrip()
        # Each step sends the tools and the manual again. A model object has settings of its own.
        caching: ModelSettings = {"cache": True} if isinstance(self.model, str) else {}
        self.model_settings = caching | (model_settings or {})
        self._conversation = Conversation(toolbox.flow)
        self._busy = threading.Lock()

    def setup_problem(self) -> str | None:
        """What the user must do before a turn can start: install the extra, name a model, set a key."""
        try:
            self._load_model()
        except UsageError as error:
            return str(error)
        return None

    async def arun(self, request: str, on_progress: _OnProgress | None = None) -> Reply:
        """One turn. A provider's failure is a reply, and a `setup_problem` raises UsageError.

        Cancelling the task ends the turn, and keeps its edits and its part of the conversation.
        """
        if not isinstance(request, str) or not request.strip():
            raise UsageError("the request is empty; say what the definition should do")
        if len(request) > _MOST_REQUEST_CHARACTERS:
            raise UsageError(f"the request is over {_MOST_REQUEST_CHARACTERS:,} characters long")
        if not self._busy.acquire(blocking=False):
            raise BusyError("the agent is still working on the last request")
        try:
            # On a thread, since a provider's package takes seconds to import.
            model = await asyncio.to_thread(self._load_model)
            from onbar.tools.agent.loop import Loop

            loop = Loop(
                self.toolbox,
                model,
                self._conversation,
                on_progress,
                instructions=self.instructions,
                max_steps=self.max_steps,
                model_settings=self.model_settings,
            )
            with self.toolbox.runtime._meter().measure("agent") as call:
                call.model, call.tokens = model.model_name, loop.tokens
                reply = await loop.run(request)
                call.status = reply.status
                return reply
        finally:
            self._conversation.running = None
            self._busy.release()

    def run(self, request: str, on_progress: _OnProgress | None = None) -> Reply:
        """`arun`, for code that is not asynchronous."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            # A notebook's loop is already running on this thread.
            with ThreadPoolExecutor(1) as other:
                return other.submit(self.run, request, on_progress).result()
        return asyncio.run(self.arun(request, on_progress))

    async def stream(self, request: str) -> AsyncGenerator[Progress, None]:
        """`arun`, as its steps. Closing the generator cancels the turn."""
        steps: asyncio.Queue[Progress | None] = asyncio.Queue()
        turn = asyncio.create_task(self.arun(request, steps.put_nowait))
        turn.add_done_callback(lambda _: steps.put_nowait(None))
        try:
            while step := await steps.get():
                yield step
            turn.result()
        finally:
            turn.cancel()
            await asyncio.wait([turn])

    def transcript(self) -> list[Progress]:
        """The conversation so far, as it was streamed. Of old turns, only the request and the reply."""
        return [step for turn in self._conversation.turns() for step in turn.progress]

    def turns(self) -> dict[str, list[Progress]]:
        """`transcript` by each turn's id, with every step so far of a turn that this agent is taking."""
        running = self._conversation.running
        turns = [*self._conversation.turns(), *([running] if running else [])]
        return {turn.id: list(turn.progress) for turn in turns}

    def reset(self) -> None:
        """Forgets the conversation. The draft stays."""
        self._conversation.clear()

    def _load_model(self) -> "Model":
        if find_spec("pydantic_ai") is None:
            raise UsageError('the agent needs the extra "agent": pip install "onbar[agent]"')
        if self.model is None:
            raise UsageError(
                f"no model is set. Give --model PROVIDER:NAME or set {MODEL_VARIABLE}, as in "
                "anthropic:claude-sonnet-5-5, and set that provider's key, such as ANTHROPIC_API_KEY"
            )
        from onbar.tools.agent.provider import load_model

        return load_model(self.model)

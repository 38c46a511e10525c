"""The agent's turns. They run in the server, so one goes on while its page is reloaded."""

import asyncio
import logging

from onbar.builder.notifier import ChangeNotifier
from onbar.builder.transcript import Transcript
from onbar.chart.page.scene import Scene
from onbar.core.errors import OnbarError, UsageError
from onbar.tools.agent import Agent

# The page shows the first line as a sentence, and the others as commands.
_NO_MODEL = """\
The chat needs a model, and everything else works without one. Restart with a model and its provider's key:
pip install "onbar[agent]"
export ANTHROPIC_API_KEY=...
{command} --model anthropic:claude-sonnet-5-5"""
_log = logging.getLogger(__name__)


class Chat:
    """Call its methods on the server's event loop. Only `scene` may be called from another thread."""

    def __init__(self, agent: Agent, notifier: ChangeNotifier, command: str) -> None:
        self._transcript = Transcript(agent, notifier)
        self._agent = agent
        self.notifier = notifier
        self._setup = _setup_advice(agent, command)
        self.closed = False
        self._turn: asyncio.Task[bool] | None = None
        self._answers: list[str] = []
        """Decisions on the agent's proposals, of which it has not been told yet."""

    @property
    def busy(self) -> bool:
        return self._turn is not None

    def scene(self) -> Scene:
        # Read before the entries, so that a turn which has ended is whole.
        busy = self._turn is not None
        self._transcript.catch_up()
        model = self._agent.model
        return {
            "model": model if model is None or isinstance(model, str) else model.model_name,
            "setup": self._setup,
            "busy": busy,
            "entries": self._transcript.entries,
        }

    def send(self, text: str) -> None:
        if self._setup:
            raise UsageError(self._setup)
        if self._turn:
            raise UsageError("The agent is still working on the last message. Wait for it, or stop it.")
        self._start(text)

    async def decide(self, id: str, version: int, approved: bool) -> None:
        """An agent that asked goes on by itself, unless that turn's later proposals are still open."""
        box = self._agent.toolbox
        pending = {
            (a.id, a.version) for a in await asyncio.to_thread(box.flow.approvals) if a.status == "pending"
        }
        if (id, version) not in pending:
            raise UsageError(f'No proposal of "{id}", version {version}, is waiting for an answer.')
        asked = await asyncio.to_thread(self._proposals_from, (id, version))
        await asyncio.to_thread(box.decide, id, approved, version)
        if asked and not self._setup:
            self._answers.append(f"I {'approved' if approved else 'declined'} {id}, version {version}.")
            if not self._turn and asked & pending == {(id, version)}:
                self._go_on()

    async def stop(self) -> None:
        if turn := self._turn:
            turn.cancel()
            await asyncio.wait([turn])

    async def close(self) -> None:
        self.closed = True
        self.notifier.notify()
        await self.stop()

    async def clear(self) -> None:
        await self.stop()
        await asyncio.to_thread(self._agent.reset)
        await asyncio.to_thread(self._transcript.clear)

    def _proposals_from(self, proposal: tuple[str, int]) -> set[tuple[str, int]]:
        """That proposal and those after it in its turn. Empty for one that the agent did not make."""
        for steps in reversed(self._agent.turns().values()):
            made = [(step.data["id"], step.data["version"]) for step in steps if step.kind == "proposal"]
            # Its card shows, and can be answered, before the call that makes it has returned.
            if self._turn and steps and steps[-1].data.get("name") == "request_add_indicator":
                made.append(proposal)
            if proposal in made:
                return set(made[made.index(proposal) :])
        return set()

    def _go_on(self) -> None:
        self._start(f"{' '.join(self._answers)} Go on.")

    def _start(self, request: str) -> None:
        self._answers.clear()
        self._turn = asyncio.create_task(self._take_turn(request))
        self._turn.add_done_callback(self._after_turn)
        self.notifier.notify()

    def _after_turn(self, turn: "asyncio.Task[bool]") -> None:
        self._turn = None
        self.notifier.notify()
        # The user answered a card while the agent was still writing that it waits for that.
        if self._answers and not turn.cancelled() and turn.result():
            self._go_on()

    async def _take_turn(self, request: str) -> bool:
        """Whether it ended with the change unfinished, though nothing went wrong."""
        try:
            reply = await self._agent.arun(request, self.notifier.notify)
            await asyncio.to_thread(self._transcript.catch_up)
            return reply.status in ("answered", "needs_approval", "unverified")
        except OnbarError as error:
            fault = str(error)
        except Exception as error:
            _log.exception("the agent failed")
            fault = f"The agent failed ({type(error).__name__}); see the server's log."
        await asyncio.to_thread(self._transcript.add_error, fault)
        return False


def _setup_advice(agent: Agent, command: str) -> str | None:
    if agent.model is None:
        return _NO_MODEL.format(command=command)
    problem = agent.setup_problem()
    return problem and f"The chat is off, because {problem}. Then restart the builder."

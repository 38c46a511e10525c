"""The agent's turns. They run in the server, so one goes on while its page is reloaded."""

import asyncio
import logging
import re

from onbar.builder.notifier import ChangeNotifier
from onbar.builder.transcript import Transcript
from onbar.chart.page.scene import Scene
from onbar.core.errors import OnbarError, UsageError
from onbar.tools.agent import Agent, Progress

# The page shows the first line as a sentence, and the others as commands.
_NO_MODEL = """\
The chat needs a model, and everything else works without one. Restart with a model and its provider's key:
pip install "onbar[agent]"
export ANTHROPIC_API_KEY=...
onbar builder --model \\
  anthropic:claude-sonnet-5-5"""
_APPROVAL_COMMAND = re.compile(r"\nWaiting for your approval of .*")
_log = logging.getLogger(__name__)


class Chat:
    """Call its methods on the server's event loop. Only `scene` may be called from another thread."""

    def __init__(self, agent: Agent, notifier: ChangeNotifier) -> None:
        self.transcript = Transcript(agent.toolbox.flow, notifier)
        self._agent = agent
        self._notifier = notifier
        self._setup = _setup_advice(agent)
        self._turn: asyncio.Task[bool] | None = None
        self._running_step: int | None = None
        self._answers: list[str] = []
        """Decisions on the agent's proposals, of which it has not been told yet."""

    def scene(self) -> Scene:
        model = self._agent.model
        return {
            "model": model if model is None or isinstance(model, str) else model.model_name,
            "setup": self._setup,
            "busy": self._turn is not None,
            "entries": self.transcript.entries,
        }

    def send(self, text: str) -> None:
        if self._setup:
            raise UsageError(self._setup)
        if self._turn:
            raise UsageError("The agent is still working on the last message. Wait for it, or stop it.")
        self.transcript.add("user", text=text)
        self._start(text)

    async def decide(self, id: str, version: int, approved: bool) -> None:
        """An agent that asked goes on by itself, once all that it asked about has an answer."""
        box = self._agent.toolbox
        pending = {
            (a.id, a.version) for a in await asyncio.to_thread(box.flow.approvals) if a.status == "pending"
        }
        if (id, version) not in pending:
            raise UsageError(f'No proposal of "{id}", version {version}, is waiting for an answer.')
        asked = await asyncio.to_thread(self._own_proposals)
        await asyncio.to_thread(box.decide, id, approved, version)
        if (id, version) in asked and not self._setup:
            self._answers.append(f"I {'approved' if approved else 'declined'} {id}, version {version}.")
            if not self._turn and asked & pending == {(id, version)}:
                self._go_on()

    async def stop(self) -> None:
        if turn := self._turn:
            turn.cancel()
            await asyncio.wait([turn])

    async def clear(self) -> None:
        await self.stop()
        await asyncio.to_thread(self._agent.reset)
        await asyncio.to_thread(self.transcript.clear)

    def _own_proposals(self) -> set[tuple[str, int]]:
        """Those of the stored conversation, which an MCP client's are not."""
        proposals = [step.data for step in self._agent.transcript() if step.kind == "proposal"]
        return {(each["id"], each["version"]) for each in proposals}

    def _go_on(self) -> None:
        self._start(f"{' '.join(self._answers)} Go on.")

    def _start(self, request: str) -> None:
        self._answers.clear()
        self._turn = asyncio.create_task(self._take_turn(request))
        self._turn.add_done_callback(self._after_turn)
        self._notifier.notify()

    def _after_turn(self, turn: "asyncio.Task[bool]") -> None:
        self._turn = None
        self._notifier.notify()
        # The user answered a card while the agent was still writing that it waits for that.
        if self._answers and not turn.cancelled() and turn.result():
            self._go_on()

    async def _take_turn(self, request: str) -> bool:
        """Whether it ended with the change unfinished, though nothing went wrong."""
        try:
            reply = await self._agent.arun(request, self._show)
            return reply.status in ("answered", "needs_approval", "unverified")
        except OnbarError as error:
            self.transcript.add("error", text=str(error))
        except Exception as error:
            _log.exception("the agent failed")
            self.transcript.add(
                "error", text=f"The agent failed ({type(error).__name__}); see the server's log."
            )
        finally:
            self._end_step("failed", "It did not finish.")
            await asyncio.to_thread(self.transcript.save)
        return False

    def _show(self, step: Progress) -> None:
        transcript = self.transcript
        match step.kind:
            case "tool_call":
                self._running_step = transcript.add("step", tool=step.text, status="running", result="")
            case "tool_result":
                self._end_step("ok" if step.data["ok"] else "failed", step.text)
            case "files_updated" | "proposal":
                transcript.catch_up()
            case "message":
                transcript.add("assistant", text=step.text)
            case "guard":
                transcript.add("note", text=step.text)
            case "reply":
                kind = (
                    "assistant"
                    if step.data["ok"]
                    else "note"
                    if step.data["status"] == "cancelled"
                    else "error"
                )
                # On this page the user answers a proposal on its card in the chat.
                transcript.add(kind, text=_APPROVAL_COMMAND.sub("", step.text))

    def _end_step(self, status: str, result: str) -> None:
        if self._running_step is not None:
            self.transcript.amend(self._running_step, status=status, result=result)
            self._running_step = None


def _setup_advice(agent: Agent) -> str | None:
    if agent.model is None:
        return _NO_MODEL
    problem = agent.setup_problem()
    return problem and f"The chat is off, because {problem}. Then restart the builder."

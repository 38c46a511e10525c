"""One turn: ask the model, make its calls, and decide how the turn may end.

It uses pydantic-ai's model layer directly, so that each step is stored before the next, and each of the
model's closing words is judged before the user reads it. That is also why text is not streamed by the token.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ContentFilterError
from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolCallPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from onbar.core.paths import states_expectations
from onbar.tools.agent.conversation import Conversation, Turn
from onbar.tools.agent.guards import LINT_ATTEMPTS, is_asked_for
from onbar.tools.agent.messages import encodable, from_user, history, to_json, tool_return
from onbar.tools.agent.progress import Progress, Reply, Status
from onbar.tools.agent.provider import describe_failure
from onbar.tools.agent.revisions import SeenRevisions, outdated_files
from onbar.tools.agent.steps import GuardedTools
from onbar.tools.authoring.wording import issue_lines
from onbar.tools.results import ToolResult, clip, counted, names
from onbar.tools.toolbox import Toolbox

_CALLS_IN_A_STEP = 25
_REMINDERS = 2
_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_Ending = tuple[Status, str]
_log = logging.getLogger(__name__)


class Loop:
    def __init__(
        self,
        toolbox: Toolbox,
        model: Model,
        conversation: Conversation,
        on_progress: Callable[[Progress], object] | None,
        *,
        instructions: str,
        max_steps: int,
        model_settings: ModelSettings,
    ) -> None:
        self.tokens: Counter[str] = Counter()
        """Of the turn so far, by the fields of `Usage`."""
        self._box = toolbox
        self._max_steps = max_steps
        self._model_settings = model_settings
        self._model = model
        self._conversation = conversation
        self._on_progress = on_progress
        self._tools = GuardedTools(self._box, self._show)
        self._turn = Turn()
        self._history: list[ModelMessage] = []
        self._messages: list[ModelMessage] = []
        self._steps = 0
        self._inherited = False
        """An earlier turn left a change that has not passed its checks."""
        self._reminders = 0
        self._requests: list[str] = []
        self._warned_of: list[int] = []
        self._excused: int | None = None
        """The revision whose warnings the user asked for."""
        self._parameters = ModelRequestParameters(
            # Strict mode would make every optional argument a required one.
            function_tools=[
                ToolDefinition(
                    name=t.name, description=t.description, parameters_json_schema=t.schema, strict=False
                )
                for t in self._box.tools
            ],
            instruction_parts=[InstructionPart(instructions)],
        )

    async def run(self, request: str) -> Reply:
        earlier = await asyncio.to_thread(self._conversation.begin)
        self._conversation.running = self._turn
        self._history = history(earlier)
        revision = self._revision()
        seen = earlier[-1].seen_revisions if earlier else {}
        self._tools.seen = SeenRevisions(revision, outdated_files(self._box.flow, revision, seen))
        self._inherited = bool(earlier) and earlier[-1].unverified_revision == revision
        request = encodable(request)
        self._requests = [*(turn.text("request") for turn in earlier), request]
        self._messages.append(from_user(f"{request}\n\n{self._situation()}"))
        self._show(Progress("request", request))
        try:
            async with self._model:
                status, text = await self._converse()
            await self._title_if_untitled()
        except asyncio.CancelledError:
            self._end("cancelled", f"Stopped. {self._what_is_kept()}")
            raise
        return self._end(status, text)

    async def _converse(self) -> _Ending:
        while self._steps < self._max_steps:
            await asyncio.to_thread(self._save)
            self._steps += 1
            try:
                response = await model_request(
                    self._model,
                    [*self._history, *self._messages],
                    model_settings=self._model_settings,
                    model_request_parameters=self._parameters,
                )
            except ContentFilterError as error:
                return self._refused(error.message)
            except Exception as error:
                _log.debug("the model's request failed", exc_info=True)
                return "error", f"{describe_failure(error)}\n{self._what_is_kept()}"
            self.tokens.update({name: getattr(response.usage, name) for name in _TOKENS})
            if ending := await self._follow(response):
                return ending
            self._tools.seen.end_step()
        return "step_limit", (
            f"Stopped at the limit of {counted(self._steps, 'step')}. "
            f"{self._what_is_kept()} Ask again to go on."
        )

    async def _follow(self, response: ModelResponse) -> _Ending | None:
        text = encodable(response.text or "").strip()
        if response.finish_reason == "content_filter":
            # The response's tool calls may be cut off midway, so none is made.
            details = response.provider_details or {}
            reasons = (details.get(key) for key in ("refusal", "block_reason", "finish_reason"))
            return self._refused(str(next(filter(None, reasons), "")))
        if not response.tool_calls and (not text or response.finish_reason == "length"):
            cause = "was cut off at its output limit" if response.finish_reason == "length" else "was empty"
            return "error", f"The model's answer {cause}. Ask again.\n{self._what_is_kept()}"
        self._messages.append(response)
        if not response.tool_calls:
            return self._judge(text)
        if text:
            self._show(Progress("message", text))
        results: list[ModelRequestPart] = []
        self._messages.append(ModelRequest(results))
        for index, call in enumerate(response.tool_calls):
            outcome = await self._call(index, call)
            results.append(tool_return(call, outcome.result, outcome.ok))
            if self._tools.stuck_on:
                lines = issue_lines(self._tools.stuck_on, self._box.flow.draft().files)
                head = f"Stuck: {LINT_ATTEMPTS} lint attempts failed on the same problem."
                return "stuck", "\n".join([head, *lines, self._what_is_kept()])
        return None

    def _refused(self, reason: str) -> _Ending:
        because = f" ({clip(encodable(reason), 500)})" if reason else ""
        return "refused", (
            f"The provider refused to answer{because}. The same request is likely to be refused again: "
            f"reword it, or start a new conversation.\n{self._what_is_kept()}"
        )

    async def _call(self, index: int, call: ToolCallPart) -> ToolResult:
        if index >= _CALLS_IN_A_STEP:
            return ToolResult(False, f"Not run: one step takes at most {_CALLS_IN_A_STEP} calls.")
        return await self._tools.call(call.tool_call_id, call.tool_name, call.args)

    def _judge(self, text: str) -> _Ending | None:
        """The model wants to end the turn with `text`. None sends it back to work."""
        revision = self._revision()
        shortfalls, pending = self._shortfalls(revision), self._pending()
        if pending:
            waiting = "\n".join(
                f"Waiting for your approval of {id}: {self._box.store.approve_command(self._box.flow.id, id)}"
                for id in pending
            )
            return (
                "needs_approval",
                f"{self._what_is_kept() if self._unfinished(revision) else text}\n{waiting}",
            )
        if shortfalls:
            if self._reminders < (_REMINDERS if self._tools.edited else 1):
                self._reminders += 1
                return self._send_back(
                    "unverified",
                    f"Revision {revision} is not done: {', '.join(shortfalls)}.",
                    "Run those, and fix what they find, before you answer.",
                )
            # With no edit in this turn, the text is likely the answer to another question.
            answer = "" if self._tools.edited else f"\nThe model's answer, which that overrides:\n{text}"
            return "unverified", self._what_is_kept() + answer
        if not (self._tools.edited or self._inherited):
            return "answered", text
        return self._judge_warnings(revision, text)

    def _judge_warnings(self, revision: int, text: str) -> _Ending | None:
        rules = self._tools.verification.warned_rules(revision)
        has_declined = any(each.status == "declined" for each in self._box.flow.approvals())
        unasked = [
            rule
            for rule in rules
            if not (
                is_asked_for(rule, text, self._requests) or (has_declined and rule == "rebuilt-indicator")
            )
        ]
        if not unasked:
            self._excused = revision
            return "done", f"{text}\nLint warnings that remain: {names(rules)}." if rules else text
        if self._warned_of.count(revision) == _REMINDERS or self._steps == self._max_steps:
            return "unverified", self._what_is_kept()
        self._warned_of.append(revision)
        return self._send_back(
            "warnings",
            f"Revision {revision} still has lint warnings: {names(unasked)}.",
            "Fix each. Only if the user asked for that very thing, answer again with a line for each rule "
            f'that quotes them exactly: {unasked[0]} stays, as you asked: "their words"',
        )

    def _send_back(self, guard: str, finding: str, remedy: str) -> _Ending | None:
        self._show(Progress("guard", finding, {"guard": guard}))
        self._messages.append(
            from_user(f"[onbar: your answer was not shown to the user. {finding} {remedy}]")
        )
        return None

    def _revision(self) -> int:
        return self._box.flow.state().revision

    def _shortfalls(self, revision: int) -> list[str]:
        if not (self._tools.edited or self._inherited):
            return []
        files = self._box.flow.draft(revision).files
        has_tests = any(states_expectations(path, text) for path, text in files.items())
        return self._tools.verification.shortfalls(revision, has_tests)

    def _unfinished(self, revision: int) -> list[str]:
        """The shortfalls, and the warnings that nobody has asked for."""
        is_open = (self._tools.edited or self._inherited) and self._excused != revision
        rules = self._tools.verification.warned_rules(revision) if is_open else []
        return [*self._shortfalls(revision), *(f"lint warns of {rule}" for rule in rules)]

    def _pending(self) -> list[str]:
        waiting = [each for each in self._box.flow.approvals() if each.status == "pending"]
        return [each.id for each in waiting if (each.id, each.version) in self._tools.proposed]

    def _situation(self) -> str:
        """What may have changed since the model last looked."""
        state = self._box.flow.state()
        facts = [
            f"the draft is at revision {state.revision}{', not yet verified' * self._inherited}",
            f'its title is "{clip(state.title)}"' if state.title else "it has no title",
            *(f"{each.id} version {each.version} is {each.status}" for each in self._box.flow.approvals()),
        ]
        return f"[onbar: {'; '.join(facts)}.]"

    def _what_is_kept(self) -> str:
        revision = self._revision()
        if shortfalls := self._unfinished(revision):
            return f"The change is saved as revision {revision}, but it is not done: {', '.join(shortfalls)}."
        if self._tools.edited:
            return (
                f"The change is saved as revision {revision}, which passed lint, the typecheck and a dry run."
            )
        return "The draft was not changed."

    async def _title_if_untitled(self) -> None:
        """Gives the draft a title, if the model did not."""
        if self._tools.edited and not self._box.flow.state().title:
            manifest = (await self._box.acall("get_flow_state")).data.get("manifest") or {}
            words = (manifest.get("name") or self._turn.text("request")).split()
            await self._box.acall("update_title", {"title": " ".join(words[:10])[:120]})

    def _show(self, step: Progress) -> None:
        self._turn.progress.append(step)
        if self._on_progress:
            try:
                self._on_progress(step)
            except Exception:
                _log.exception("on_progress failed on %s", step.kind)

    def _save(self) -> None:
        revision = self._revision()
        self._turn.unverified_revision = revision if self._unfinished(revision) else None
        self._turn.seen_revisions = self._tools.seen.to_dict()
        self._turn.messages = to_json(self._messages)
        self._conversation.save(self._turn)

    def _end(self, status: Status, text: str) -> Reply:
        reply = Reply(status, text, self._revision(), self._steps)
        step = Progress(
            "reply", text, {key: value for key, value in reply.to_dict().items() if key != "text"}
        )
        # Stored first, since a host may act on the reply at once.
        self._turn.progress.append(step)
        self._save()
        self._turn.progress.pop()
        self._show(step)
        return reply

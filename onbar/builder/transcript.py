"""What the chat shows, kept in a note of the flow.

The entries are drawn from the agent's conversation, the revisions and the approvals, and the note records how
far each has been read. So every builder shows the same chat, whichever process took a turn or was killed.
"""

import copy
import re
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from onbar.builder.notifier import ChangeNotifier
from onbar.core.merge import changed_paths
from onbar.store import Approval
from onbar.tools.agent import Agent, Progress

Entry = dict[str, Any]
"""An `id`, a `kind`, and that kind's fields; js/builder.d.ts lists them."""

_NOTE = "builder-transcript"
_MOST_ENTRIES = 300
# More than a conversation keeps, so that no turn is entered twice.
_MOST_TURNS = 200
_APPROVAL_COMMAND = re.compile(r"\nWaiting for your approval of .*")
_ANSWERS = re.compile(r"(I (approved|declined) \S+, version \d+\. )+Go on\.")


@dataclass
class _Log:
    entries: list[Entry] = field(default_factory=list)
    steps_read: dict[str, int] = field(default_factory=dict)
    """By the turn's id."""
    revision: int | None = None
    """The last that has been entered."""

    def add(self, kind: str, **fields: object) -> None:
        id = self.entries[-1]["id"] + 1 if self.entries else 1
        self.entries = [*self.entries[1 - _MOST_ENTRIES :], {"id": id, "kind": kind, **fields}]

    def enter_turn(self, turn: str, steps: list[Progress]) -> None:
        for index in range(self.steps_read.get(turn, 0), len(steps)):
            self._enter_step(turn, steps[index])
            self.steps_read[turn] = index + 1
        self.steps_read = dict(list(self.steps_read.items())[-_MOST_TURNS:])

    def enter_edit(self, revision: int, paths: list[str]) -> None:
        if revision > (self.revision or 0):
            self.revision = revision
            self.add("files", revision=revision, paths=paths)

    def enter_approval(self, approval: Approval) -> None:
        card = self._card(approval.id, approval.version)
        facts = {"status": approval.status, "reason": approval.reason}
        if approval.status == "pending" and (card is None or card["status"] != "pending"):
            self.add("proposal", indicator=approval.id, version=approval.version, **facts)
        elif card:
            card.update(facts)

    def fail_running_steps(self) -> None:
        for entry in self.entries:
            if entry.get("status") == "running":
                entry.update(status="failed", result="It did not finish.")

    def _card(self, id: str, version: int) -> Entry | None:
        cards = (e for e in reversed(self.entries) if (e.get("indicator"), e.get("version")) == (id, version))
        return next(cards, None)

    def _enter_step(self, turn: str, step: Progress) -> None:
        data = step.data
        match step.kind:
            case "request":
                self.add("note" if _ANSWERS.fullmatch(step.text) else "user", text=step.text)
            case "tool_call":
                self.add("step", turn=turn, tool=step.text, status="running", result="")
            case "tool_result":
                call = next((entry for entry in reversed(self.entries) if entry.get("turn") == turn), {})
                call.update(status="ok" if data.get("passed", data["ok"]) else "failed", result=step.text)
            case "files_updated":
                self.enter_edit(data["revision"], data["paths"])
            case "proposal" if not self._card(data["id"], data["version"]):
                self.add(
                    "proposal", indicator=data["id"], **{k: data[k] for k in ("version", "status", "reason")}
                )
            case "message":
                self.add("assistant", text=step.text)
            case "guard":
                self.add("note", text=step.text)
            case "reply":
                self.fail_running_steps()
                kind = "assistant" if data["ok"] else "note" if data["status"] == "cancelled" else "error"
                # On this page the user answers a proposal on its card in the chat.
                self.add(kind, text=_APPROVAL_COMMAND.sub("", step.text))


class Transcript:
    """Safe from threads. Every method touches the store."""

    def __init__(self, agent: Agent, notifier: ChangeNotifier) -> None:
        self.entries: list[Entry] = []
        self._agent = agent
        self._flow = agent.toolbox.flow
        self._notifier = notifier
        self._lock = threading.Lock()
        # A step that is running was cut off with its server. If another builder has it, its result follows.
        self._update(_Log.fail_running_steps)

    def catch_up(self) -> None:
        self._update(lambda _: None)

    def add_error(self, text: str) -> None:
        def add(log: _Log) -> None:
            log.fail_running_steps()
            log.add("error", text=text)

        self._update(add)

    def clear(self) -> None:
        self._update(lambda log: log.entries.clear())

    def _update(self, change: Callable[[_Log], None]) -> None:
        with self._lock:
            stored = self._flow.note(_NOTE)
            # The revision is read first, so that the step which saved it is among the turns.
            revision, approvals = self._flow.state().revision, self._flow.approvals()
            turns = self._agent.turns()
            entered = stored["revision"] if isinstance(stored, dict) else revision
            paths = self._changed_paths(entered, revision)

            def updated(note: Any) -> dict[str, Any]:
                if isinstance(note, list):
                    # Store format 0001 kept only the entries, which hold the turns until then.
                    log = _Log(copy.deepcopy(note), {id: len(steps) for id, steps in turns.items()}, revision)
                else:
                    log = _Log(**copy.deepcopy(note or {}))
                for id, steps in turns.items():
                    log.enter_turn(id, steps)
                if paths:
                    log.enter_edit(revision, paths)
                log.revision = max(revision, log.revision or 0)
                for approval in approvals:
                    log.enter_approval(approval)
                change(log)
                return asdict(log)

            if updated(stored) != stored:
                stored = self._flow.update_note(_NOTE, updated)
            if stored["entries"] != self.entries:
                self.entries = stored["entries"]
                self._notifier.notify()

    def _changed_paths(self, before: int, after: int) -> list[str]:
        if before >= after:
            return []
        return changed_paths(self._flow.draft(before).files, self._flow.draft(after).files)

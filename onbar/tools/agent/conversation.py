"""The turns so far, kept in a note of the flow.

Stores keep it, so a field may be added, with a default, but never renamed or removed.
"""

import json
import secrets
from dataclasses import asdict, dataclass, field
from typing import Any

from onbar.store import Flow
from onbar.tools.agent.progress import Progress

_NOTE = "conversation"
_MOST_TURNS = 100
_DETAILED_CHARACTERS = 300_000
"""Of the earlier turns that are kept whole. It leaves room for a new turn in a 128,000-token context."""
_BRIEF_CHARACTERS = 2000


@dataclass
class Turn:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    progress: list[Progress] = field(default_factory=list)
    messages: list[Any] = field(default_factory=list)
    """In pydantic-ai's JSON. Empty once the turn is old."""
    unverified_revision: int | None = None
    """The revision at which it left a change that had not passed its checks."""
    seen_revisions: dict[str, int] = field(default_factory=dict)
    """The revision at which the model last saw each file."""

    def text(self, kind: str) -> str:
        return next((step.text for step in self.progress if step.kind == kind), "")

    def in_brief(self) -> "Turn":
        ends = [step for step in self.progress if step.kind in ("request", "reply")]
        kept = [Progress(step.kind, _shortened(step.text), step.data) for step in ends]
        return Turn(self.id, kept, [], self.unverified_revision, self.seen_revisions)


class Conversation:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.running: Turn | None = None
        """This process's turn, whose latest steps are not stored yet."""

    def turns(self) -> list[Turn]:
        """Oldest first."""
        return _read(self._flow.note(_NOTE))

    def begin(self) -> list[Turn]:
        """The turns that a new one follows, after the old ones were shortened to make room."""
        return _read(self._flow.update_note(_NOTE, lambda stored: _written(_bounded(_read(stored)))))

    def save(self, turn: Turn) -> None:
        """Replaces only that turn, so two processes that talk at once lose nothing."""

        def put(stored: Any) -> Any:
            return _written(list(({each.id: each for each in _read(stored)} | {turn.id: turn}).values()))

        self._flow.update_note(_NOTE, put)

    def clear(self) -> None:
        """A change that is not yet verified stays so."""
        self._flow.update_note(
            _NOTE,
            lambda stored: _written(
                [Turn(unverified_revision=t.unverified_revision) for t in _read(stored)[-1:]]
            ),
        )


def _read(stored: Any) -> list[Turn]:
    return [
        Turn(
            turn["id"],
            [Progress(**step) for step in turn["progress"]],
            turn["messages"],
            turn["unverified_revision"],
            turn.get("seen_revisions", {}),
        )
        for turn in (stored or {}).get("turns", [])
    ]


def _written(turns: list[Turn]) -> dict[str, Any]:
    return {"turns": [asdict(turn) for turn in turns]}


def _bounded(turns: list[Turn]) -> list[Turn]:
    kept, room = [], _DETAILED_CHARACTERS
    for turn in reversed(turns[-_MOST_TURNS:]):
        room -= len(json.dumps(turn.messages))
        kept.append(turn if room >= 0 and turn.messages else turn.in_brief())
    return kept[::-1]


def _shortened(text: str) -> str:
    return text if len(text) <= _BRIEF_CHARACTERS else f"{text[:_BRIEF_CHARACTERS]}…"

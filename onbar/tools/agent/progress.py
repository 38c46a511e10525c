"""What the agent tells its host."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Status = Literal[
    "done", "answered", "needs_approval", "unverified", "stuck", "step_limit", "refused", "error", "cancelled"
]
ProgressKind = Literal[
    "request", "message", "tool_call", "tool_result", "files_updated", "proposal", "guard", "reply"
]


@dataclass(frozen=True)
class Progress:
    """One step of a turn. The first is the `request`, and the last is the `reply`."""

    kind: ProgressKind
    text: str
    """For the user. It may hold a model's or a definition's words, so show it only as text."""
    data: dict[str, Any] = field(default_factory=dict)
    """Plain JSON; docs/agent.md lists it by kind."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Reply:
    """How a turn ended. Code sets the status, from what the tools returned; the model has no say in it."""

    status: Status
    text: str
    revision: int
    """The draft's, at the end."""
    steps: int
    """Requests made to the model."""

    @property
    def ok(self) -> bool:
        return self.status in ("done", "answered", "needs_approval")

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}

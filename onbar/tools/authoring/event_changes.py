"""The events that a revision added and removed, on the chart's market and with the user's params."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from onbar.tools.authoring.baseline import compare_runs
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.runtime import Event

_MOST_REVISIONS_TRIED = 10
_MOST_LISTED = 200


@dataclass(frozen=True)
class EventChanges:
    revision: int
    market: str
    since_revision: int | None = None
    """The latest earlier revision that runs. 0 is the empty draft."""
    problem: str | None = None
    """Why there is nothing to compare."""
    added: list["Event"] = field(default_factory=list)
    removed: list["Event"] = field(default_factory=list)
    altered: list["Event"] = field(default_factory=list)
    """On the same bar as before, with another label, price or payload."""

    def to_dict(self) -> dict[str, Any]:
        """Each list is cut to its first 200 events, and has a `_total` beside it."""
        groups = {"added": self.added, "removed": self.removed, "altered": self.altered}
        return {
            "revision": self.revision,
            "market": self.market,
            "since_revision": self.since_revision,
            "problem": self.problem,
            **{name: [each.to_dict() for each in events[:_MOST_LISTED]] for name, events in groups.items()},
            **{f"{name}_total": len(events) for name, events in groups.items()},
        }


def event_changes(box: Workspace, revision: int) -> EventChanges:
    """Runs that revision and the one before, so the answer always suits today's market and params."""
    market = box.preview.market
    now = _events(box, revision, market)
    if isinstance(now, str):
        return EventChanges(revision, market, problem=f"Revision {revision} does not run: {now}")
    for earlier in range(max(revision - 1, 0), -1, -1)[:_MOST_REVISIONS_TRIED]:
        before = _events(box, earlier, market)
        if not isinstance(before, str):
            return EventChanges(revision, market, earlier, None, *compare_runs(before, now))
    problem = f"None of the {_MOST_REVISIONS_TRIED} revisions before it runs."
    return EventChanges(revision, market, problem=problem)


def _events(box: Workspace, revision: int, market: str) -> "list[Event] | str":
    """Or why it gives none."""
    if not box.flow.draft(revision).files:
        return []
    preview = box.preview.run(revision, market, box.preview.params, box.cancellation)
    if preview.result and preview.status == "ok":
        return list(preview.result.events)
    failures = [failure.message for failure in preview.result.failures] if preview.result else []
    errors = [issue.message for issue in preview.issues if issue.severity == "error"]
    return preview.problem or [*failures, *errors, "it failed"][0]

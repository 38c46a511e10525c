"""The draft's history, and undo."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import Field

from onbar.chart.describe import describe_time
from onbar.store import Revision
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.draft import save_and_report
from onbar.tools.authoring.event_changes import EventChanges, event_changes
from onbar.tools.registry import tool
from onbar.tools.results import ToolResult, clip, done, listing, names
from onbar.tools.workspace import Workspace

_DIFF_CHARACTERS = 20_000
_CHANGES_LISTED = 10


class ListRevisions(Arguments):
    revision: Annotated[int, Field(ge=1)] | None = None
    """Show this one alone, with its diff and the events that it added and removed."""
    before: Annotated[int, Field(ge=1)] | None = None
    """To read on: list those with a lower number."""
    limit: Annotated[int, Field(ge=1, le=100)] = 20


@tool(ListRevisions, read_only=True)
def list_revisions(box: Workspace, args: ListRevisions) -> ToolResult:
    """The draft's history, newest first: who saved each revision (user, agent, or folder for an outside
    editor), when, and which files it changed. Use it to see what others changed, or to find a revision for
    restore_revision.

    Example: {}
    Example: {"revision": 1}
    """
    current = box.flow.state().revision
    if args.revision is not None:
        return _one_revision(box, args.revision, current)
    found = box.flow.revisions(limit=args.limit, before=args.before)
    oldest = found[-1].revision if found else 0
    return done(
        [
            f"The draft is at revision {current}." if current else "Nothing has been saved yet.",
            *map(_line, found),
            f'… cut: read on with {{"before": {oldest}}}.' if oldest > 1 else "",
        ],
        revision=current,
        revisions=[each.to_dict() for each in found],
    )


def _one_revision(box: Workspace, number: int, current: int) -> ToolResult:
    diff, changes = box.flow.diff(number), event_changes(box, number)
    (revision,) = box.flow.revisions(limit=1, before=number + 1)
    cut = len(diff) - _DIFF_CHARACTERS
    return done(
        [
            _line(revision),
            *_change_lines(box, changes),
            diff[:_DIFF_CHARACTERS],
            f"… cut: {cut} more characters not shown." if cut > 0 else "",
        ],
        revision=current,
        revisions=[revision.to_dict()],
        diff=diff,
        events=changes.to_dict(),
    )


def _line(revision: Revision) -> str:
    time = datetime.fromtimestamp(revision.saved_at / 1000, UTC)
    author = f" by {clip(revision.author)}" if revision.author else ""
    restored = "" if revision.restored_from is None else f", restoring revision {revision.restored_from}"
    paths = names(revision.paths) if revision.paths else "no text differs"
    return f"- Revision {revision.revision}, {time:%Y-%m-%d %H:%M:%S} UTC{author}{restored}: {paths}"


def _change_lines(box: Workspace, changes: EventChanges) -> list[str]:
    if changes.problem:
        return [clip(changes.problem, 500)]
    bars = box.markets.bars(changes.market)
    lines = [
        f"Events on {changes.market} since revision {changes.since_revision}: {len(changes.added)} added, "
        f"{len(changes.removed)} removed, {len(changes.altered)} with other details."
    ]
    groups: dict[str, list[Any]] = {"added": changes.added, "removed": changes.removed}
    for verb, events in groups.items():
        entries = [f"- {verb}: {each.event} at {describe_time(each.bar_time, bars)}" for each in events]
        lines += listing(entries, str, _CHANGES_LISTED)
    return lines


class RestoreRevision(Arguments):
    revision: Annotated[int, Field(ge=0)]
    """The one to go back to."""
    base_revision: Annotated[int, Field(ge=0)] | None = None
    """The revision that you last saw. If someone has saved since, nothing is saved."""


@tool(RestoreRevision)
def restore_revision(box: Workspace, args: RestoreRevision) -> ToolResult:
    """Undo: save an earlier revision's files as the draft's next revision. History is kept, so this can be
    undone too. It also undoes what the user saved since, so look at list_revisions first. Call
    get_flow_files before your next edit.

    Example: {"revision": 1}
    """
    files = box.flow.draft(args.revision).files
    return save_and_report(box, lambda _: files, args.base_revision, restored_from=args.revision)

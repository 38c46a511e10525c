"""Which revision of each file the model has seen, so that its edits cannot erase another writer's save."""

from typing import Any

from onbar.store import Flow
from onbar.tools.arguments import read_arguments
from onbar.tools.authoring.draft import apply_flow_edits, get_flow_files
from onbar.tools.authoring.revisions import restore_revision
from onbar.tools.results import Refusal, ToolResult

_OTHER_PATHS = ""


def outdated_files(flow: Flow, revision: int, seen: dict[str, int]) -> dict[str, int]:
    """The files that differ from what an earlier turn saw, each with the revision that it saw."""
    if not seen:
        return {}
    known = {at: flow.draft(at).files for at in set(seen.values())}
    files = flow.draft(revision).files
    seen_at = {path: seen.get(path, seen[_OTHER_PATHS]) for path in files}
    return {path: at for path, at in seen_at.items() if known[at].get(path) != files[path]}


class SeenRevisions:
    def __init__(self, revision: int, outdated: dict[str, int]) -> None:
        """`revision` is the draft's when the turn begins."""
        self._outdated = outdated
        self._of_all = revision
        self._by_path: dict[str, int] = {}
        self._unseen_reads: list[tuple[int, list[str] | None]] = []

    def to_dict(self) -> dict[str, int]:
        """For the next turn's `outdated_files`."""
        return {_OTHER_PATHS: self._of_all, **self._by_path, **self._outdated}

    def with_base(self, name: str, arguments: Any) -> Any:
        """A save's arguments, with a baseRevision no later than the model's sight of those files."""
        tool = restore_revision if name == restore_revision.name else apply_flow_edits
        try:
            call = read_arguments(tool.arguments, tool.schema, arguments)
        except Refusal:
            # The tool refuses these too, and says why.
            return arguments
        given = call.model_dump(by_alias=True, exclude_unset=True)
        seen = min(map(self._seen_for, given.get("patches", ())), default=self._of_all)
        return given | {"baseRevision": min(seen, given.get("baseRevision", seen))}

    def record(self, name: str, arguments: Any, outcome: ToolResult) -> None:
        if name == get_flow_files.name and outcome.ok:
            asked = read_arguments(get_flow_files.arguments, get_flow_files.schema, arguments)
            is_whole = not asked.model_dump()["paths"]
            paths = None if is_whole else [file["path"] for file in outcome.data["files"]]
            self._unseen_reads.append((outcome.data["revision"], paths))
        elif name == apply_flow_edits.name and outcome.ok:
            saved = outcome.data["revision"]
            # Only what was current just before the model's own save is current after it.
            self._of_all += self._of_all == saved - 1
            self._by_path = {path: at + (at == saved - 1) for path, at in self._by_path.items()}

    def end_step(self) -> None:
        """The model sees a read only in its next step, so an edit sent beside one was written without it."""
        for revision, paths in self._unseen_reads:
            self._outdated = {path: at for path, at in self._outdated.items() if paths and path not in paths}
            if paths is None:
                self._of_all = max(self._of_all, revision)
            self._by_path |= {
                path: max(revision, self._by_path.get(path, self._of_all)) for path in paths or self._by_path
            }
        self._unseen_reads.clear()

    def _seen_for(self, patch: dict[str, Any]) -> int:
        path = patch["path"].removeprefix("./")
        # An edit names the text that it replaces, so it cannot erase what the model has not seen.
        if path in self._outdated and patch["op"] in ("replace", "delete"):
            return self._outdated[path]
        return self._by_path.get(path, self._of_all)

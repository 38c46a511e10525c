"""Which revision of each file the model has seen, so that its edits cannot erase another writer's save."""

from typing import Any

from onbar.tools.arguments import read_arguments
from onbar.tools.authoring.draft import apply_flow_edits, get_flow_files
from onbar.tools.authoring.revisions import restore_revision
from onbar.tools.results import Refusal, ToolResult


class SeenRevisions:
    def __init__(self, revision: int) -> None:
        """`revision` is the draft's when the turn begins."""
        self._of_all = revision
        self._by_path: dict[str, int] = {}
        self._unseen_reads: list[tuple[int, list[str] | None]] = []

    def with_base(self, name: str, arguments: Any) -> Any:
        """A save's arguments, with a baseRevision no later than the model's sight of those files."""
        tool = restore_revision if name == restore_revision.name else apply_flow_edits
        try:
            call = read_arguments(tool.arguments, tool.schema, arguments)
        except Refusal:
            # The tool refuses these too, and says why.
            return arguments
        given = call.model_dump(by_alias=True, exclude_unset=True)
        paths = (patch["path"].removeprefix("./") for patch in given.get("patches", ()))
        seen = min((self._by_path.get(path, self._of_all) for path in paths), default=self._of_all)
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
            if paths is None:
                self._of_all = max(self._of_all, revision)
            self._by_path |= {
                path: max(revision, self._by_path.get(path, self._of_all)) for path in paths or self._by_path
            }
        self._unseen_reads.clear()

"""The editor's requests: saving, merging, and checking text that may not be saved yet."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import Field

from onbar.builder.feed import draft_scene
from onbar.builder.routes import Name, reply
from onbar.builder.threads import OwnThreadRoute
from onbar.chart.state import Part
from onbar.core.merge import Side, merge_files
from onbar.core.paths import is_well_formed
from onbar.store import MergeConflictError
from onbar.tools import Toolbox
from onbar.tools.arguments import read_arguments
from onbar.tools.authoring.draft import ApplyFlowEdits, apply_flow_edits
from onbar.tools.folder_files import is_code, is_document
from onbar.tools.patches import apply_patches


class Edits(Part):
    files: dict[Name, str] = Field(default_factory=dict)
    """Those that differ from the base revision."""
    base_revision: int | None = None


class Versions(Part):
    """Of one file. None stands for its absence."""

    base: str | None
    ours: str | None
    theirs: str | None
    prefer: Side | None = None


class FilePath(Part):
    path: Name


class Cursor(FilePath):
    question: Literal["complete", "hover"]
    offset: Annotated[int, Field(ge=0)]
    files: dict[Name, str]


def editor_routes(box: Toolbox) -> APIRouter:
    router = APIRouter(route_class=OwnThreadRoute)

    @router.post("/save")
    def save(edits: Edits) -> Response:
        base = box.flow.draft(edits.base_revision)
        try:
            draft = box.save(base.files | edits.files, base_revision=base.revision)
        except MergeConflictError:
            # The page merges the newer draft into its text, and shows both sides.
            return reply({"saved": False, "draft": draft_scene(box, box.flow.draft())})
        return reply({"saved": True, "draft": draft_scene(box, draft)})

    @router.post("/edit")
    def edit(arguments: dict[str, Any]) -> Response:
        asked = read_arguments(ApplyFlowEdits, apply_flow_edits.schema, arguments)
        change = partial(apply_patches, patches=asked.patches)
        draft = box.edit(change, base_revision=asked.base_revision, author="user")
        box.announce_changes()
        return reply({"revision": draft.revision})

    @router.post("/merge")
    def merge(file: Versions) -> Response:
        base, ours, theirs = (
            {} if text is None else {"": text} for text in (file.base, file.ours, file.theirs)
        )
        merged = merge_files(base, ours, theirs, labels=("mine", "theirs"), prefer=file.prefer)
        return reply(
            {"text": merged.files.get(""), "conflicts": [each.to_dict() for each in merged.conflicts]}
        )

    @router.post("/path")
    def path_fault(file: FilePath) -> Response:
        if not is_well_formed(file.path):
            return reply(
                'A path stays inside the definition, as lib/levels.js does: no "..", "\\" or empty part.'
            )
        if box.folder and not (is_code(file.path) or is_document(file.path)):
            return reply(
                "A folder takes .js, .ts, .md and .txt files, and tests/NAME.json, none of them hidden."
            )
        return reply(None)

    @router.post("/check")
    def check(edits: Edits | None = None) -> Response:
        edits = edits or Edits()
        draft = box.flow.draft(edits.base_revision)
        files = draft.files | edits.files
        issues = box.runtime.check(files, resolver=box.store).issues if files else []
        return reply({"revision": draft.revision, "problems": [issue.to_dict() for issue in issues]})

    @router.post("/names")
    def names(at: Cursor) -> Response:
        draft = box.flow.draft()
        found = box.runtime.names_at(
            draft.definition, at.question, at.path, at.offset, unsaved=at.files, resolver=box.store
        )
        return reply([name.model_dump(by_alias=True) for name in found])

    return router

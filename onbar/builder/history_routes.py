"""The page's requests about revisions, and what leaves the builder: events and published versions."""

import tempfile
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import Response

from onbar.builder.routes import Name, reply
from onbar.builder.threads import OwnThreadRoute
from onbar.chart.state import Part
from onbar.core.errors import UsageError
from onbar.tools import Toolbox
from onbar.tools.authoring.event_changes import event_changes

_REVISIONS_A_PAGE = 50


class Page(Part):
    before: int | None = None


class Revision(Part):
    revision: int


class Restoring(Revision):
    base_revision: int


class Publishing(Revision):
    id: Name


def history_routes(box: Toolbox, may_publish: bool) -> APIRouter:
    router = APIRouter(route_class=OwnThreadRoute)

    @router.post("/revisions")
    def revisions(page: Page) -> Response:
        found = box.flow.revisions(limit=_REVISIONS_A_PAGE, before=page.before)
        return reply([each.to_dict() for each in found])

    @router.post("/revisions/changes")
    def changes(asked: Revision) -> Response:
        return reply({"diff": box.flow.diff(asked.revision), **event_changes(box, asked.revision).to_dict()})

    @router.post("/revisions/restore")
    def restore(asked: Restoring) -> None:
        box.restore(asked.revision, base_revision=asked.base_revision)

    @router.post("/events/csv")
    def events() -> Response:
        from onbar.runtime.export import write_events

        preview = box.preview.wait()
        if preview is None or preview.result is None or preview.status != "ok":
            raise UsageError("The draft has no finished run, so there are no events to download.")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "events.csv")
            write_events(preview.result.events, file, preview.result.manifest)
            name = f"{box.flow.id}-{preview.revision}-events.csv"
            return reply({"name": name, "text": file.read_text(encoding="utf-8")})

    def publish(asked: Publishing) -> Response:
        version = box.store.publish(box.flow.draft(asked.revision), asked.id, runtime=box.runtime)
        return reply({"id": version.id, "version": version.version})

    if may_publish:
        router.post("/publish")(publish)
    return router

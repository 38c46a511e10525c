"""What the user does to the chart's drawings."""

import secrets
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import Response

from onbar.builder.routes import Name, reply
from onbar.chart.state import Drawing, DrawingMeta, Part, Point
from onbar.tools import Toolbox
from onbar.tools.charting.drawings import with_drawing
from onbar.tools.results import Refusal


class Sketch(Part):
    type: Literal["line", "box"]
    points: tuple[Point, Point]


class DrawingName(Part):
    id: Name


class DrawingLock(DrawingName):
    locked: bool


def drawing_routes(box: Toolbox) -> APIRouter:
    router = APIRouter()

    @router.post("/drawings/add")
    def add(sketch: Sketch) -> Response:
        id = f"{sketch.type}-{secrets.token_hex(4)}"
        drawing = Drawing(id=id, type=sketch.type, points=sketch.points, meta=DrawingMeta(source="user"))
        box.change_chart(lambda chart: with_drawing(chart, drawing))
        return reply(id)

    @router.post("/drawings/lock")
    def lock(drawing: DrawingLock) -> None:
        box.lock_drawing(drawing.id, drawing.locked)

    @router.post("/drawings/delete")
    def delete(drawing: DrawingName) -> None:
        # A second click, or another tab, may have deleted it already.
        with suppress(Refusal):
            box.delete_drawing(drawing.id)

    return router

"""Lines, boxes and paths."""

import secrets
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from onbar.chart.describe import describe_drawing, describe_time
from onbar.chart.state import MAX_PATH_POINTS, ChartState, Drawing, DrawingType, Price, Width
from onbar.core.manifest import Color
from onbar.core.text import printable
from onbar.market import Bars, Timeframe
from onbar.tools.arguments import Arguments
from onbar.tools.chart_parts import Ids, Label, build, find, put, without
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, counted, done, names
from onbar.tools.times import Time, on_bars
from onbar.tools.workspace import Workspace

_MOST_DRAWINGS = 500


class Place(Arguments):
    price: Price
    time_ms: Time | None = None
    """Epoch milliseconds, or ISO text. Give this or barsAgo, not both."""
    bars_ago: Annotated[int, Field(ge=-5000)] | None = None
    """0 is the latest candle, and -10 is ten intervals after it."""

    @model_validator(mode="after")
    def _one_time(self) -> Self:
        if (self.time_ms is None) == (self.bars_ago is None):
            raise ValueError("a point takes a price and exactly one of timeMs and barsAgo")
        return self


Places = Annotated[list[Place], Field(min_length=2, max_length=MAX_PATH_POINTS)]


class _Style(Arguments):
    color: Color | None = None
    width: Width | None = None
    label: Label | None = None
    """Names it for you and the user; it is not drawn."""
    fill: Color | None = None
    """The inside of a box, best translucent."""


class AddDrawing(_Style):
    type: DrawingType
    points: Places


@tool(AddDrawing)
def add_drawing(box: Workspace, args: AddDrawing) -> ToolResult:
    """Draw on the chart, and get the drawing's id. A line joins 2 points; a box has 2 opposite corners; a
    path has 2 to 64 points and ends in an arrowhead, as for a scenario that runs into the future. Call
    get_market_context first for real prices and times. For a horizontal level, use add_price_level. What
    should follow from a rule on every bar belongs in the definition's outputs instead.

    Example: {"type": "box", "points": [{"barsAgo": 30, "price": 182}, {"barsAgo": 0, "price": 180.5}],
    "fill": "#332962ff", "label": "Demand"}
    Example: {"type": "path", "points": [{"barsAgo": 0, "price": 181}, {"barsAgo": -5, "price": 180},
    {"barsAgo": -15, "price": 184}]}
    """
    id = f"{args.type}-{secrets.token_hex(4)}"
    drawing = build(Drawing, {"id": id, **args.given(), "points": _points(args.points, box.bars)})
    box.change_chart(lambda chart: with_drawing(chart, drawing))
    return _report("Added", drawing, box.bars)


class UpdateDrawing(_Style):
    id: str
    type: DrawingType | None = None
    points: Places | None = None
    """All of them, replacing the old ones."""


@tool(UpdateDrawing)
def update_drawing(box: Workspace, args: UpdateDrawing) -> ToolResult:
    """Change a drawing. What you leave out stays. A drawing that the user locked is refused.

    Example: {"id": "box-1a2b3c4d", "color": "#ef5350", "label": "Supply"}
    """
    changes = args.given("id")
    if not changes:
        raise Refusal("Give at least one of type, points, color, width, label and fill.")
    if args.points:
        changes["points"] = _points(args.points, box.bars)
    if args.type not in (None, "box"):
        changes.setdefault("fill", None)

    def update(chart: ChartState) -> ChartState:
        current = find(chart.drawings, args.id, "drawing")
        if current.locked:
            raise Refusal(f"The user locked {current.id}. Ask them to unlock it, or add a new drawing.")
        return with_drawing(chart, build(Drawing, current.to_dict() | changes))

    return _report("Updated", find(box.change_chart(update).drawings, args.id, "drawing"), box.bars)


class RemoveDrawings(Arguments):
    ids: Ids | None = None
    all_agent_drawings: bool = False
    """Every drawing made with add_drawing."""


@tool(RemoveDrawings)
def remove_drawings(box: Workspace, args: RemoveDrawings) -> ToolResult:
    """Remove drawings: give either ids or allAgentDrawings: true. Those that the user locked are kept.

    Example: {"ids": ["box-1a2b3c4d"]}
    Example: {"allAgentDrawings": true}
    """
    if bool(args.ids) == args.all_agent_drawings:
        raise Refusal("Give either ids or allAgentDrawings: true.")
    chosen: list[Drawing] = []

    def remove(chart: ChartState) -> ChartState:
        if args.ids:
            chosen[:] = [find(chart.drawings, id, "drawing") for id in dict.fromkeys(args.ids)]
        else:
            chosen[:] = [drawing for drawing in chart.drawings if drawing.meta.source == "agent"]
        unlocked = [drawing for drawing in chosen if not drawing.locked]
        return chart.model_copy(update={"drawings": without(chart.drawings, unlocked)})

    box.change_chart(remove)
    removed = [drawing.id for drawing in chosen if not drawing.locked]
    kept = [drawing.id for drawing in chosen if drawing.locked]
    return done(
        [
            f"Removed {counted(len(removed), 'drawing')}{f': {names(removed)}' if removed else ''}.",
            f"Kept {len(kept)} that the user locked: {names(kept)}." if kept else "",
        ],
        removed=removed,
        locked=kept,
    )


def with_drawing(chart: ChartState, drawing: Drawing) -> ChartState:
    return chart.model_copy(update={"drawings": put(chart.drawings, drawing, "drawing", _MOST_DRAWINGS)})


def _points(places: list[Place], bars: Bars) -> list[dict[str, Any]]:
    return [
        {
            "timeMs": _time(place.bars_ago or 0, bars)
            if place.time_ms is None
            else on_bars(place.time_ms, bars),
            "price": place.price,
        }
        for place in places
    ]


def _time(bars_ago: int, bars: Bars) -> int:
    if bars_ago >= len(bars):
        raise Refusal(f"barsAgo {bars_ago} is before the first candle; the most is {len(bars) - 1}.")
    if bars_ago >= 0:
        return int(bars.time[-1 - bars_ago])
    step = Timeframe.parse(bars.timeframe)
    return int(Timeframe(step.count * -bars_ago, step.unit).close_times(np.array(bars.time[-1:]))[0])


def _report(verb: str, drawing: Drawing, bars: Bars) -> ToolResult:
    is_early = any(point.time_ms < bars.time[0] for point in drawing.points)
    warning = (
        f"A point is before the first candle, {describe_time(bars.time[0], bars)}. Is timeMs in milliseconds?"
    )
    return done(
        [f"{verb} {printable(describe_drawing(drawing, bars))}.", warning * is_early], **drawing.to_dict()
    )

"""Horizontal lines across the whole chart."""

import secrets

from onbar.chart.describe import describe_price_line
from onbar.chart.state import ChartState, LineStyle, Price, PriceLine
from onbar.core.manifest import Color
from onbar.core.text import printable
from onbar.tools.arguments import Arguments
from onbar.tools.chart_parts import ChosenId, Ids, Label, build, find, put, without
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, counted, done, names
from onbar.tools.workspace import Workspace

_MOST_LEVELS = 200


class AddPriceLevel(Arguments):
    price: Price
    id: ChosenId | None = None
    """Made up if left out."""
    text: Label | None = None
    """Shown on the line."""
    color: Color | None = None
    line_style: LineStyle | None = None


@tool(AddPriceLevel)
def add_price_level(box: Workspace, args: AddPriceLevel) -> ToolResult:
    """Draw a horizontal line across the chart, as for support, a target or a stop, and get its id. With the
    id of an existing level, that one moves, and keeps whatever you leave out.

    Example: {"price": 182.5, "id": "target", "text": "Target", "color": "#26a69a", "lineStyle": "dashed"}
    """
    id = args.id or f"level-{secrets.token_hex(4)}"
    moved = False

    def add(chart: ChartState) -> ChartState:
        nonlocal moved
        current = next((line.to_dict() for line in chart.price_lines if line.id == id), {})
        moved = bool(current)
        line = build(PriceLine, current | args.given() | {"id": id})
        return chart.model_copy(
            update={"price_lines": put(chart.price_lines, line, "price level", _MOST_LEVELS)}
        )

    line = find(box.change_chart(add).price_lines, id, "price level")
    verb = "Moved" if moved else "Added"
    return done(f"{verb} price level {printable(describe_price_line(line))}.", **line.to_dict())


class RemovePriceLevels(Arguments):
    ids: Ids | None = None
    all: bool = False


@tool(RemovePriceLevels)
def remove_price_levels(box: Workspace, args: RemovePriceLevels) -> ToolResult:
    """Remove price levels made with add_price_level: give either ids or all: true.

    Example: {"ids": ["target"]}
    Example: {"all": true}
    """
    if bool(args.ids) == args.all:
        raise Refusal("Give either ids or all: true.")
    removed: list[str] = []

    def remove(chart: ChartState) -> ChartState:
        removed[:] = dict.fromkeys(args.ids or [line.id for line in chart.price_lines])
        lines = [find(chart.price_lines, id, "price level") for id in removed]
        return chart.model_copy(update={"price_lines": without(chart.price_lines, lines)})

    box.change_chart(remove)
    which = f": {names(removed)}" if removed else ""
    return done(f"Removed {counted(len(removed), 'price level')}{which}.", removed=removed)

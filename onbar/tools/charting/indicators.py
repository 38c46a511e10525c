"""Indicators and moving averages."""

import json
from typing import Annotated, Any

from pydantic import Field, create_model
from pydantic.alias_generators import to_snake

from onbar.chart.state import ChartState, Indicator, MaType, MovingAverage, Period, Source, Width
from onbar.core.manifest import Color
from onbar.tools.arguments import Arguments
from onbar.tools.chart_parts import ChosenId, build, find, put, without
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, done, names
from onbar.tools.workspace import Workspace

_MOST_AVERAGES = 32
_PALETTE = ("#f5a623", "#2962ff", "#ab47bc", "#00acc1", "#ec407a", "#7cb342")


def _arguments(name: str, fields: dict[str, Any]) -> type[Arguments]:
    # The class has no source, and pydantic's search for one parses this whole file.
    return create_model(
        name, __base__=Arguments, __cls_kwargs__={"use_attribute_docstrings": False}, **fields
    )


def _changes_to(indicator: Indicator) -> type[Arguments]:
    """Its settings, each optional and without a default, since what is left out stays as it is."""
    fields: dict[str, Any] = {}
    for name, field in type(indicator).model_fields.items():
        first = "" if name == "enabled" else f"At first {json.dumps(field.default)}."
        description = f"{field.description or ''} {first}".strip() or None
        fields[name] = (Annotated[field.annotation, *field.metadata, Field(description=description)], None)
    return _arguments(f"{type(indicator).__name__}Changes", fields)


_CHANGES: dict[str, Any] = {
    to_snake(name): (_changes_to(indicator), None) for name, indicator in ChartState().indicators.items()
}


@tool(_arguments("SetIndicators", _CHANGES))
def set_indicators(box: Workspace, args: Arguments) -> ToolResult:
    """Show, hide or adjust the chart's own indicators. Name only what should change: settings merge over the
    current ones, and naming an indicator turns it on unless you pass enabled: false. These are for the eye
    only; a definition computes with ctx.ta or a library indicator. For an SMA or EMA, use add_moving_average.

    Example: {"rsi": {"period": 21}, "macd": {}, "volume": {"enabled": false}}
    """
    changes = args.given()
    if not changes:
        raise Refusal(f"Name at least one indicator: {names(ChartState().indicators)}.")

    def merge(chart: ChartState) -> ChartState:
        merged = {}
        for name, settings in changes.items():
            current = chart.indicators[name]
            fields = current.to_dict() | {"enabled": True} | settings
            merged[to_snake(name)] = build(type(current), fields, f"With the current settings of {name}, ")
        return chart.model_copy(update=merged)

    indicators = box.change_chart(merge).indicators
    now = {name: indicators[name].to_dict() for name in changes}
    return done(
        (
            f"{name} is on: {json.dumps(each)}" if each["enabled"] else f"{name} is off."
            for name, each in now.items()
        ),
        **now,
    )


class AddMovingAverage(Arguments):
    ma_type: MaType
    period: Period
    source: Source = "close"
    color: Color | None = None
    width: Width = 2
    id: ChosenId | None = None
    """Default: type and period, such as ema-200."""


@tool(AddMovingAverage)
def add_moving_average(box: Workspace, args: AddMovingAverage) -> ToolResult:
    """Draw a simple or exponential moving average over the candles. One that has the same id is replaced.

    Example: {"maType": "ema", "period": 200}
    """
    id = args.id or f"{args.ma_type}-{args.period}"
    replaced = False

    def add(chart: ChartState) -> ChartState:
        nonlocal replaced
        replaced = any(line.id == id for line in chart.moving_averages)
        taken = [line.color for line in chart.moving_averages if line.id != id]
        line = build(MovingAverage, {"color": min(_PALETTE, key=taken.count), **args.given(), "id": id})
        lines = put(chart.moving_averages, line, "moving average", _MOST_AVERAGES)
        return chart.model_copy(update={"moving_averages": lines})

    line = find(box.change_chart(add).moving_averages, id, "moving average")
    what = f"{line.ma_type.upper()}({line.period}) of {line.source}"
    return done(f"{'Replaced' if replaced else 'Added'} moving average {id}: the {what}.", **line.to_dict())


class RemoveMovingAverage(Arguments):
    id: str


@tool(RemoveMovingAverage)
def remove_moving_average(box: Workspace, args: RemoveMovingAverage) -> ToolResult:
    """Remove one moving average from the chart. get_market_context lists their ids.

    Example: {"id": "ema-200"}
    """

    def remove(chart: ChartState) -> ChartState:
        line = find(chart.moving_averages, args.id, "moving average")
        return chart.model_copy(update={"moving_averages": without(chart.moving_averages, [line])})

    box.change_chart(remove)
    return done(f"Removed moving average {args.id}.", id=args.id)

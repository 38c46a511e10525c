"""What the chart shows, and how."""

import json
from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from onbar.chart import describe_chart, find_swing_levels
from onbar.chart.describe import bars_in_view, describe_time, format_number
from onbar.chart.state import ChartState, ChartType, PriceScaleMode, TimeRange
from onbar.market.anomalies import anomalies
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.wording import describe_market
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, counted, done, listing
from onbar.tools.times import EndTime, Time
from onbar.tools.workspace import Workspace

_ENTRIES_LISTED = 25


class SetViewport(Arguments):
    last_bars: Annotated[int, Field(ge=1)] | None = None
    start_ms: Time | None = None
    end_ms: EndTime | None = None


@tool(SetViewport)
def set_viewport(box: Workspace, args: SetViewport) -> ToolResult:
    """Move the chart's view, once: give either lastBars, or both startMs and endMs, as epoch milliseconds or
    ISO text. The user's later pans and zooms take over.

    Example: {"lastBars": 150}
    Example: {"startMs": 1710115200000, "endMs": 1710374400000}
    """
    bars = box.bars
    if args.last_bars and args.start_ms is None and args.end_ms is None:
        if args.last_bars > len(bars):
            raise Refusal(f"lastBars is {args.last_bars}, and only {len(bars)} candles are loaded.")
        view = TimeRange(start_ms=int(bars.time[-args.last_bars]), end_ms=int(bars.time[-1]))
    elif args.last_bars or args.start_ms is None or args.end_ms is None:
        raise Refusal("Give either lastBars, or both startMs and endMs.")
    elif args.start_ms >= args.end_ms:
        raise Refusal(f"startMs ({args.start_ms}) must be before endMs ({args.end_ms}).")
    else:
        view = TimeRange(start_ms=int(args.start_ms), end_ms=int(args.end_ms))

    def move(chart: ChartState) -> ChartState:
        serial = chart.visible_range_serial + 1
        return chart.model_copy(update={"visible_range": view, "visible_range_serial": serial})

    shown, _ = bars_in_view(bars, box.change_chart(move, clear_viewport=True))
    span = f"{describe_time(view.start_ms, bars)} to {describe_time(view.end_ms, bars)}"
    loaded = (
        f"The candles run from {describe_time(bars.time[0], bars)} to {describe_time(bars.time[-1], bars)}."
    )
    return done(
        [f"The view is now {span}: {counted(len(shown), 'candle')}.", "" if len(shown) else loaded],
        visibleRange=view.to_dict(),
    )


class SetChartDisplay(Arguments):
    chart_type: ChartType | None = None
    price_scale_mode: PriceScaleMode | None = None


@tool(SetChartDisplay)
def set_chart_display(box: Workspace, args: SetChartDisplay) -> ToolResult:
    """Show candles or a line of closes, on a linear or a logarithmic price scale. What you leave out stays.

    Example: {"chartType": "line", "priceScaleMode": "log"}
    """
    changes = args.model_dump(exclude_none=True)
    if not changes:
        raise Refusal("Give chartType, priceScaleMode or both.")
    chart = box.change_chart(lambda chart: chart.model_copy(update=changes))
    return done(
        f"The chart shows {chart.chart_type} on a {chart.price_scale_mode} scale.",
        chartType=chart.chart_type,
        priceScaleMode=chart.price_scale_mode,
    )


class GetMarketContext(Arguments):
    strength: Annotated[int, Field(ge=1, le=100)] = 3
    """A swing stands out from this many candles on each side."""
    max_levels: Annotated[int, Field(ge=1, le=50)] = 6


@tool(GetMarketContext, read_only=True)
def get_market_context(box: Workspace, args: GetMarketContext) -> ToolResult:
    """See the chart as the user does: the interval, the candles in view with their open, close and change,
    the readings of the indicators that are on, the ids of price levels and drawings, and the support and
    resistance where swings cluster among all loaded candles. Call it before you draw, or speak about the
    market.

    Example: {}
    Example: {"strength": 5, "maxLevels": 4}
    """
    bars, chart, viewport = box.bars, box.chart, box.viewport
    levels = find_swing_levels(bars, args.strength, args.max_levels)
    shown, _ = bars_in_view(bars, chart, viewport)
    notes = anomalies(bars)
    return done(
        [
            f"The chart shows {describe_market(box.preview.market, bars)}.",
            # To the tools a market's name is the one above, which their arguments take.
            describe_chart(bars, chart, viewport).replace("Market:", "Symbol:", 1),
            *(f"Note on the data: {note.message}." for note in notes),
            f"Swing levels (strength {args.strength}), the most touched first:"
            if levels
            else "Swing levels: none.",
            *(
                f"- {level.kind} {format_number(level.price)}: {level.touches} touches, "
                f"the last at {describe_time(level.last_touch_ms, bars)}"
                for level in levels
            ),
        ],
        market=box.preview.market,
        synthetic=bars.synthetic,
        symbol=bars.symbol,
        interval=bars.timeframe,
        candles=len(bars),
        in_view={
            "candles": len(shown),
            "first": int(shown.time[0]),
            "last": int(shown.time[-1]),
            "open": float(shown.open[0]),
            "close": float(shown.close[-1]),
        }
        if len(shown)
        else None,
        levels=[asdict(level) for level in levels],
        notes=[asdict(note) for note in notes],
    )


@tool(Arguments, read_only=True)
def get_chart_state(box: Workspace, _: Arguments) -> ToolResult:
    """The chart's exact settings as JSON: every indicator, movingAverages, priceLines, drawings with their
    points, visibleRange, chartType and priceScaleMode. For prices and readings, use get_market_context.

    Example: {}
    """
    state = box.chart.model_dump(mode="json", by_alias=True, exclude={"visible_range_serial"})
    lines = []
    for key, value in state.items():
        if isinstance(value, list) and value:
            lines += [f"{key}:", *listing(value, lambda entry: f"- {json.dumps(entry)}", _ENTRIES_LISTED)]
        else:
            lines.append(f"{key}: {json.dumps(value)}")
    return done(lines, **state)

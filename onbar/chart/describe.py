"""A chart in words, for a model that cannot see it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from datetime import UTC, datetime, tzinfo
from typing import Any

from onbar.chart import indicators
from onbar.chart.averages import Column
from onbar.chart.readings import checked, latest, require_bars
from onbar.chart.state import ChartState, Drawing, PriceLine, TimeRange
from onbar.core.text import printable
from onbar.market import Bars
from onbar.market.bars import EARLIEST, LATEST
from onbar.market.trading_dates import bar_name

DEFAULT_BARS_IN_VIEW = 100
_LISTED = 30
_GAPS_LISTED = 5

zone_finder: ContextVar[Callable[[], tzinfo | None] | None] = ContextVar("zone_finder", default=None)
"""A toolbox sets it for each call. It is a function, as the call may change the draft that names it."""


def shown_zone() -> tzinfo | None:
    """The zone whose clock stands beside UTC, if there is one."""
    find = zone_finder.get()
    return find() if find else None


def describe_time(time_ms: float, bars: Bars | None = None) -> str:
    """For a reader, and as the number that tools take. A daily bar among `bars` goes by its trading date."""
    time = int(time_ms)
    name = bar_name(bars, time)
    return f"{name} ({time}){_local_clock(time) if name.endswith('Z') else ''}"


def _local_clock(time: int) -> str:
    zone = shown_zone()
    if zone is None or not EARLIEST <= time < LATEST:
        return ""
    moment = datetime.fromtimestamp(time // 1000, UTC)
    local = moment.astimezone(zone)
    day = "" if local.date() == moment.date() else f"{local.date()} "
    return f" [{day}{local:%H:%M}{f':{local:%S}' if local.second else ''} {local.tzname()}]"


def format_number(value: float | None) -> str:
    return "none" if value is None else f"{value:.8g}"


def bars_in_view(bars: Bars, state: ChartState, viewport: TimeRange | None = None) -> tuple[Bars, str]:
    """With whose view that is: the user's, else the agent's, else the default."""
    view = viewport or state.visible_range
    if view is None:
        return bars[-DEFAULT_BARS_IN_VIEW:], "the default view"
    first, after = bars.time.searchsorted(view.start_ms), bars.time.searchsorted(view.end_ms, side="right")
    return bars[int(first) : int(after)], "the user's viewport" if viewport else "the agent's viewport"


def describe_chart(
    bars: Bars,
    state: ChartState | Mapping[str, Any] | None = None,
    viewport: TimeRange | Mapping[str, int] | tuple[int, int] | None = None,
) -> str:
    """The market, the bars in view, indicator readings, levels and drawings.

    `viewport` is the user's, as `{"startMs": …, "endMs": …}` or as those two times.
    """
    chart = checked(ChartState, state or {})
    if isinstance(viewport, tuple | list) and len(viewport) == 2:
        viewport = {"startMs": viewport[0], "endMs": viewport[1]}
    view = None if viewport is None else checked(TimeRange, viewport)
    bars = require_bars(bars)
    name = " ".join(filter(None, [bars.symbol, "(synthetic data)" if bars.synthetic else ""]))
    lines = [f"Market: {name or 'unnamed'}. Interval: {bars.timeframe}. Candles loaded: {len(bars)}."]
    if len(bars):
        lines += [
            f"From {describe_time(bars.time[0], bars)} to {describe_time(bars.time[-1], bars)}. "
            f"Last close {format_number(bars.close[-1])}.",
            _view(*bars_in_view(bars, chart, view)),
            *_section("Indicators at the latest candle", list(_readings(bars, chart)), limit=None),
        ]
    lines += [
        f"Display: {chart.chart_type}, {chart.price_scale_mode} scale.",
        *_section("Price levels", [describe_price_line(line) for line in chart.price_lines]),
        *_section("Drawings", [describe_drawing(drawing, bars) for drawing in chart.drawings]),
    ]
    return "\n".join(map(printable, lines))


def describe_price_line(line: PriceLine) -> str:
    return f"{line.id}{_quoted(line.text)} at {format_number(line.price)}"


def describe_drawing(drawing: Drawing, bars: Bars | None = None) -> str:
    start, end = (
        f"{format_number(point.price)} at {describe_time(point.time_ms, bars)}"
        for point in (drawing.points[0], drawing.points[-1])
    )
    notes = [f"{len(drawing.points)} points"] if drawing.type == "path" else []
    notes += ["the user's own"] if drawing.meta.source == "user" else []
    notes += ["locked by the user"] if drawing.locked else []
    return ", ".join([f"{drawing.id}{_quoted(drawing.label)} from {start} to {end}", *notes])


def _quoted(label: str | None) -> str:
    return f' "{label}"' if label else ""


def _section(title: str, entries: Sequence[str], limit: int | None = _LISTED) -> Iterable[str]:
    if not entries:
        return [f"{title}: none."]
    shown = entries[-limit:] if limit else entries
    cut = f" (cut to the newest {len(shown)} of {len(entries)})" if len(shown) < len(entries) else ""
    return [f"{title}{cut}:", *(f"- {entry}" for entry in shown)]


def _view(shown: Bars, whose: str) -> str:
    if not len(shown):
        return f"In view ({whose}): no candles."
    first, last = float(shown.open[0]), float(shown.close[-1])
    percent = f" ({(last - first) / abs(first):+.2%})" if first else ""
    return (
        f"In view ({whose}): {len(shown)} candles, {describe_time(shown.time[0], shown)} to "
        f"{describe_time(shown.time[-1], shown)}. Open {format_number(first)}, close {format_number(last)}, "
        f"change {last - first:+.6g}{percent}, high {format_number(shown.high.max())}, "
        f"low {format_number(shown.low.min())}."
    )


def _readings(bars: Bars, chart: ChartState) -> Iterator[str]:
    def now(column: Column) -> str:
        value = latest(column[: len(bars)])
        return "no value yet" if value is None else format_number(value)

    def each(lines: Mapping[str, Column]) -> str:
        return ", ".join(f"{name} {now(column)}" for name, column in lines.items())

    if (rsi := chart.rsi).enabled:
        lines = indicators.rsi(bars, rsi)
        average = f", its {rsi.ma_type.upper()}({rsi.ma_period}) {now(lines.ma)}" if rsi.ma_visible else ""
        yield f"RSI({rsi.period}): {now(lines.rsi)}{average}; bands {rsi.lower_band:g} and {rsi.upper_band:g}"
    if (macd := chart.macd).enabled:
        yield f"MACD({macd.fast}, {macd.slow}, {macd.signal}): {each(indicators.macd(bars, macd)._asdict())}"
    if (atr := chart.atr).enabled:
        yield f"ATR({atr.period}): {now(indicators.atr(bars, atr))}"
    if chart.vwap.enabled:
        yield f"VWAP: {now(indicators.vwap(bars, chart.vwap))}"
    if (bands := chart.bollinger_bands).enabled:
        values = each(indicators.bollinger_bands(bars, bands)._asdict())
        yield f"Bollinger Bands({bands.period}, {bands.std_dev:g}): {values}"
    if chart.ichimoku.enabled:
        tenkan, kijun, span_a, span_b, _ = indicators.ichimoku(bars, chart.ichimoku)
        yield f"Ichimoku: {each({'tenkan': tenkan, 'kijun': kijun, 'spanA': span_a, 'spanB': span_b})}"
    if chart.fair_value_gaps.enabled:
        yield _open_gaps(indicators.fair_value_gaps(bars, chart.fair_value_gaps))
    if chart.volume.enabled:
        yield f"Volume: {bars.volume[-1]:.12g}"
    for line in chart.moving_averages:
        value = now(indicators.moving_average(bars, line))
        yield f"{line.id}, the {line.ma_type.upper()}({line.period}) of {line.source}: {value}"


def _open_gaps(gaps: list[indicators.Gap]) -> str:
    zones = [
        f"{gap.direction}{' inverse' * gap.inverse} {format_number(gap.bottom)} to {format_number(gap.top)}"
        for gap in reversed(gaps)
        if gap.filled is None
    ]
    newest = f"; the newest: {', '.join(zones[:_GAPS_LISTED])}" if zones else ""
    return f"Fair value gaps: {len(zones)} unfilled{newest}"

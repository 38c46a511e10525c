"""The chart state as a page draws it: each indicator worked out into plots, fills and zones."""

from collections.abc import Iterable, Iterator

from onbar.chart import indicators, state
from onbar.chart.page.scene import DOWN, UP, Scene, plot
from onbar.chart.state import ChartState, PriceLine
from onbar.market import Bars, Timeframe

_BLUE, _ORANGE = "#3d7bfd", "#ff9800"


def state_scene(chart: ChartState, bars: Bars, host_lines: Iterable[PriceLine] = ()) -> Scene:
    shown = {"volume", "drawings", "visible_range", "visible_range_serial", "chart_type", "price_scale_mode"}
    return {
        **chart.model_dump(mode="json", by_alias=True, include=shown),
        "priceLines": [line.to_dict() for line in (*chart.price_lines, *host_lines)],
        "studies": list(_studies(chart, bars)) if len(bars) else [],
    }


def _studies(chart: ChartState, bars: Bars) -> Iterator[Scene]:
    for average in chart.moving_averages:
        source = "" if average.source == "close" else f" {average.source}"
        line = plot(indicators.moving_average(bars, average), bars, average.color, average.width)
        label = f"{average.ma_type.upper()} {average.period}{source}"
        yield _study(f"ma:{average.id}", label, average.color, plots=[line])
    if chart.vwap.enabled:
        line = plot(indicators.vwap(bars, chart.vwap), bars, chart.vwap.color, chart.vwap.width)
        yield _study("vwap", "VWAP", chart.vwap.color, plots=[line])
    if chart.bollinger_bands.enabled:
        yield _bollinger_bands(chart.bollinger_bands, bars)
    if chart.ichimoku.enabled:
        yield _ichimoku(chart.ichimoku, bars)
    if chart.fair_value_gaps.enabled:
        yield _fair_value_gaps(chart.fair_value_gaps, bars)
    if chart.rsi.enabled:
        yield _rsi(chart.rsi, bars)
    if chart.macd.enabled:
        yield _macd(chart.macd, bars)
    if chart.atr.enabled:
        line = plot(indicators.atr(bars, chart.atr), bars, chart.atr.line_color)
        label = f"ATR {chart.atr.period} {chart.atr.smoothing.upper()}"
        yield _study("atr", label, chart.atr.line_color, own_pane=True, plots=[line])


def _study(name: str, label: str, color: str, *, own_pane: bool = False, **parts: list[Scene]) -> Scene:
    key = f"chart:{name}"
    return {"key": key, "label": label, "color": color, "pane": key if own_pane else "price", **parts}


def _fill(of: int, against: Scene, above: str | None, below: str | None, opacity: float) -> Scene:
    return {"plot": of, "against": against, "above": above, "below": below, "opacity": opacity}


def _bollinger_bands(settings: state.BollingerBands, bars: Bars) -> Scene:
    bands = indicators.bollinger_bands(bars, settings)
    return _study(
        "bollingerBands",
        f"BB {settings.period} {settings.std_dev:g}",
        _BLUE,
        plots=[
            plot(line, bars, color, 1) for line, color in zip(bands, (_BLUE, _ORANGE, _BLUE), strict=True)
        ],
        fills=[_fill(0, {"plot": 2}, _BLUE, None, settings.fill_opacity)] if settings.fill_visible else [],
    )


def _ichimoku(settings: state.Ichimoku, bars: Bars) -> Scene:
    colors = (_BLUE, "#c2185b", UP, DOWN, "#8d9440")
    lines = zip(indicators.ichimoku(bars, settings), colors, strict=True)
    return _study(
        "ichimoku",
        f"Ichimoku {settings.tenkan_period} {settings.kijun_period} {settings.senkou_b_period}",
        _BLUE,
        plots=[plot(line, bars, color, 1) for line, color in lines],
        fills=[_fill(2, {"plot": 3}, UP, DOWN, 0.12)] if settings.cloud_visible else [],
    )


def _fair_value_gaps(settings: state.FairValueGaps, bars: Bars) -> Scene:
    def time_at(index: int) -> int:
        nearest = min(index, len(bars) - 1)
        return int(bars.time[nearest]) + (index - nearest) * Timeframe.parse(bars.timeframe).ms

    zones = [
        {
            "start": time_at(gap.start),
            "end": None if settings.extend_boxes and gap.filled is None else time_at(gap.end),
            "top": gap.top,
            "bottom": gap.bottom,
            "label": ("iFVG" if gap.inverse else "FVG") if settings.show_labels else None,
            "color": UP if gap.direction == "bullish" else DOWN,
        }
        for gap in indicators.fair_value_gaps(bars, settings)
    ]
    return _study("fairValueGaps", "Fair value gaps", UP, zones=zones)


def _rsi(settings: state.Rsi, bars: Bars) -> Scene:
    lines = indicators.rsi(bars, settings)
    plots = [plot(lines.rsi, bars, settings.line_color)]
    if settings.ma_visible:
        plots.append(plot(lines.ma, bars, settings.ma_color, 1))
    guides = [
        PriceLine(id="band", price=level, color=settings.band_color).to_dict()
        for level in (settings.lower_band, settings.upper_band)
    ]
    fills = [
        _fill(0, {"level": settings.upper_band}, UP, None, 0.3),
        _fill(0, {"level": settings.lower_band}, None, DOWN, 0.3),
    ]
    return _study(
        "rsi",
        f"RSI {settings.period}",
        settings.line_color,
        own_pane=True,
        plots=plots,
        guides=guides if settings.bands_visible else [],
        fills=fills if settings.extreme_fill else [],
    )


def _macd(settings: state.Macd, bars: Bars) -> Scene:
    lines = indicators.macd(bars, settings)
    plots = [plot(lines.macd, bars, settings.line_color), plot(lines.signal, bars, settings.signal_color)]
    if settings.histogram_visible:
        plots.insert(0, plot(lines.histogram, bars, None, kind="histogram"))
    label = f"MACD {settings.fast} {settings.slow} {settings.signal}"
    return _study("macd", label, settings.line_color, own_pane=True, plots=plots)

"""The chart's indicators as numpy columns: one value a bar, NaN until there are enough bars.

Under the same settings each equals its namesake in `ctx.ta`, or the built-in indicator.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from onbar.chart import state
from onbar.chart.averages import Column, average, deviation, highest, lowest, previous, running_total
from onbar.market import Bars
from onbar.market.timeframe import DAY, MINUTE


class RsiLines(NamedTuple):
    rsi: Column
    ma: Column


class MacdLines(NamedTuple):
    macd: Column
    signal: Column
    histogram: Column


class Bands(NamedTuple):
    upper: Column
    middle: Column
    lower: Column


class IchimokuLines(NamedTuple):
    """Every line is where it is drawn. The spans run `displacement` values past the last bar."""

    tenkan: Column
    kijun: Column
    span_a: Column
    span_b: Column
    chikou: Column


@dataclass(frozen=True)
class Gap:
    """A box to draw. Positions are bar indexes, and `end` may lie past the last bar."""

    direction: Literal["bullish", "bearish"]
    top: float
    bottom: float
    start: int
    end: int
    created: int
    filled: int | None
    inverse: bool
    """A filled gap, living on in the other direction."""


def source(bars: Bars, name: state.Source) -> Column:
    if name == "hl2":
        return (bars.high + bars.low) / 2
    if name == "hlc3":
        return (bars.high + bars.low + bars.close) / 3
    if name == "ohlc4":
        return (bars.open + bars.high + bars.low + bars.close) / 4
    column: Column = getattr(bars, name)
    return column


def moving_average(bars: Bars, settings: state.MovingAverage) -> Column:
    return average(source(bars, settings.source), settings.period, settings.ma_type)


def rsi(bars: Bars, settings: state.Rsi) -> RsiLines:
    change = bars.close - previous(bars.close)
    gain = average(np.maximum(change, 0), settings.period, "rma")
    movement = gain + average(np.maximum(-change, 0), settings.period, "rma")
    line = np.divide(100 * gain, movement, out=np.full(len(bars), 50.0), where=movement != 0)
    return RsiLines(line, average(line, settings.ma_period, settings.ma_type))


def macd(bars: Bars, settings: state.Macd) -> MacdLines:
    prices = source(bars, settings.source)
    line = average(prices, settings.fast, settings.ma_type) - average(prices, settings.slow, settings.ma_type)
    signal = average(line, settings.signal, settings.signal_ma_type)
    return MacdLines(line, signal, line - signal)


def atr(bars: Bars, settings: state.Atr) -> Column:
    last_close = previous(bars.close)
    true_range = np.maximum(bars.high, last_close) - np.minimum(bars.low, last_close)
    return average(true_range, settings.period, settings.smoothing)


def vwap(bars: Bars, settings: state.Vwap) -> Column:
    """NaN while the day has had no volume."""
    days = (bars.time - settings.reset_minutes * MINUTE) // DAY
    turnover = running_total(source(bars, "hlc3") * bars.volume, days)
    volume = running_total(bars.volume, days)
    line: Column = np.divide(turnover, volume, out=np.full(len(bars), np.nan), where=volume > 0)
    return line


def bollinger_bands(bars: Bars, settings: state.BollingerBands) -> Bands:
    prices = source(bars, settings.source)
    middle = average(prices, settings.period, settings.ma_type)
    reach = settings.std_dev * deviation(prices, settings.period)
    return Bands(middle + reach, middle, middle - reach)


def ichimoku(bars: Bars, settings: state.Ichimoku) -> IchimokuLines:
    def midpoint(period: int) -> Column:
        return (highest(bars.high, period) + lowest(bars.low, period)) / 2

    tenkan, kijun = midpoint(settings.tenkan_period), midpoint(settings.kijun_period)
    shift = np.full(settings.displacement, np.nan)
    return IchimokuLines(
        tenkan,
        kijun,
        span_a=np.concatenate([shift, (tenkan + kijun) / 2]),
        span_b=np.concatenate([shift, midpoint(settings.senkou_b_period)]),
        chikou=np.concatenate([bars.close, shift])[settings.displacement :],
    )


def fair_value_gaps(bars: Bars, settings: state.FairValueGaps) -> list[Gap]:
    """The boxes that these settings show, of the gaps made in the last `max_bars_back` bars."""
    by_wick = settings.fill_type == "wick"
    downward, upward = (bars.low, bars.high) if by_wick else (bars.close, bars.close)

    def follow(bullish: bool, top: float, bottom: float, start: int, created: int, inverse: bool) -> Gap:
        beyond = downward[created + 1 :] < bottom if bullish else upward[created + 1 :] > top
        filled = created + 1 + int(beyond.argmax()) if beyond.any() else None
        end = len(bars) - 1 if settings.extend_boxes else start + settings.box_length
        end = end if filled is None else min(end, filled)
        return Gap("bullish" if bullish else "bearish", top, bottom, start, end, created, filled, inverse)

    gaps = []
    for index in range(max(2, len(bars) - settings.max_bars_back), len(bars)):
        if bars.low[index] > bars.high[index - 2]:
            bullish, top, bottom = True, float(bars.low[index]), float(bars.high[index - 2])
        elif bars.high[index] < bars.low[index - 2]:
            bullish, top, bottom = False, float(bars.low[index - 2]), float(bars.high[index])
        else:
            continue
        gap = follow(bullish, top, bottom, index - 2, index, inverse=False)
        gaps.append(gap)
        if settings.show_inverse and gap.filled is not None:
            gaps.append(follow(not bullish, top, bottom, gap.filled, gap.filled, inverse=True))
    return [gap for gap in gaps if gap.filled is None or not settings.delete_after_fill]

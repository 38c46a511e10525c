"""Single figures about a market. A reading is None while there are too few bars for it."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from onbar.chart import indicators, state
from onbar.chart.averages import Column
from onbar.core.errors import UsageError
from onbar.market import Bars, Timeframe
from onbar.market.timeframe import SECOND

_Part = TypeVar("_Part", bound=state.Part)
_Prices = Bars | Sequence[float] | Column
_MONTH_MS = Timeframe(1, "mo").ms


class MacdReading(NamedTuple):
    macd: float
    signal: float
    histogram: float


def checked(kind: type[_Part], value: Any) -> _Part:
    """A part of the chart state from itself or from a mapping."""
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, (kind.__name__, *fault["loc"])))
        raise UsageError(f"{place}: {fault['msg'].removeprefix('Value error, ')}") from None


def latest(column: Column) -> float | None:
    return float(column[-1]) if len(column) and np.isfinite(column[-1]) else None


def require_bars(bars: object) -> Bars:
    if not isinstance(bars, Bars):
        raise UsageError(f"this takes Bars, not {type(bars).__name__}; see read_bars and Bars.from_frame")
    return bars


def _as_bars(prices: _Prices) -> Bars:
    """A bare series stands for every price of its bar."""
    if isinstance(prices, Bars):
        return prices
    try:
        column = np.asarray(prices, np.float64)
    except (TypeError, ValueError):
        return require_bars(prices)
    if column.ndim != 1:
        return require_bars(prices)
    return Bars(np.arange(len(column)) * SECOND, column, column, column, column, timeframe="1s")


def latest_rsi(bars: _Prices, period: int = 14) -> float | None:
    return latest(indicators.rsi(_as_bars(bars), checked(state.Rsi, {"period": period})).rsi)


def latest_macd(bars: _Prices, fast: int = 12, slow: int = 26, signal: int = 9) -> MacdReading | None:
    lines = indicators.macd(
        _as_bars(bars), checked(state.Macd, {"fast": fast, "slow": slow, "signal": signal})
    )
    return None if latest(lines.histogram) is None else MacdReading(*(float(line[-1]) for line in lines))


def latest_atr(bars: Bars, period: int = 14, smoothing: Literal["rma", "sma", "ema"] = "rma") -> float | None:
    return latest(
        indicators.atr(require_bars(bars), checked(state.Atr, {"period": period, "smoothing": smoothing}))
    )


def latest_ma(
    bars: _Prices, period: int = 20, ma_type: state.MaType = "sma", source: state.Source = "close"
) -> float | None:
    settings = {"id": "", "period": period, "ma_type": ma_type, "source": source}
    return latest(indicators.moving_average(_as_bars(bars), checked(state.MovingAverage, settings)))


def infer_step_ms(bars: Bars | Sequence[int] | NDArray[np.int64]) -> int | None:
    """The timeframe of `Bars`; of bare opening times, the commonest distance, so that gaps do not count."""
    if isinstance(bars, Bars):
        return Timeframe.parse(bars.timeframe).ms
    steps, counts = np.unique(np.diff(np.unique(bars)), return_counts=True)
    return int(steps[counts.argmax()]) if len(steps) else None


def format_interval(step_ms: int) -> str:
    """In the largest unit that divides it: 300000 is "5m". A month counts 30 days."""
    if not step_ms > 0:
        raise UsageError(f"an interval must be a positive number of milliseconds, not {step_ms!r}")
    if step_ms % SECOND:
        return f"{step_ms}ms"
    if step_ms % _MONTH_MS == 0:
        return f"{int(step_ms // _MONTH_MS)}mo"
    return str(Timeframe(int(step_ms // SECOND), "s"))

"""What is read right but will mislead a definition: unadjusted splits, long holes and prices of zero."""

from collections.abc import Iterator

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.market.bars import Bars
from onbar.market.timeframe import DAY, HOUR, MINUTE, WEEK, Timeframe, Times, format_time

_SPLITS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100])
_BARS_AROUND = 10
_MOST_JUMPS = 1000
_LISTED = 3
_LONG_WEEKEND = 3 * DAY


def anomalies(bars: Bars) -> list[Notice]:
    """These are not among `bars.warnings`, since each may be real and no option of the reader mends it."""
    return [*_splits(bars), *_holes(bars), *_zero_lows(bars)] if len(bars) > 1 else []


def _splits(bars: Bars) -> Iterator[Notice]:
    before, after = bars.close[:-1], bars.open[1:]
    jumps = (before > 0) & (after > 0) & ((before / 1.4 > after) | (after / 1.4 > before))
    if Timeframe.parse(bars.timeframe).ms < DAY:
        # A split takes effect while the market is closed.
        jumps &= bars.time[1:] > bars.close_time[:-1]
    found = [
        f"from {bars.close[index - 1]:g} to {bars.open[index]:g} at {_when(bars, index)} ({ratio})"
        for index in np.flatnonzero(jumps)[:_MOST_JUMPS] + 1
        if (ratio := _split_ratio(bars, int(index)))
    ]
    if found:
        yield Notice(
            "split_suspected",
            f"the price jumps {_some(found, len(found))}, which looks like an unadjusted split; indicators "
            "and levels that span it are wrong, so use adjusted prices or only the bars on one side of it",
        )


def _split_ratio(bars: Bars, index: int) -> str | None:
    """Such as "4-for-1", where the price moves by that ratio, stays there, and is otherwise far calmer."""
    earlier, later = (
        bars.close[max(index - _BARS_AROUND, 0) : index],
        bars.close[index : index + _BARS_AROUND],
    )
    if min(earlier.min(), later.min()) <= 0:
        return None
    jump = np.log(bars.close[index - 1]) - np.log(bars.open[index])
    errors = np.abs(np.log(_SPLITS) - abs(jump))
    ratio = _SPLITS[errors.argmin()]
    lasts = abs(np.log(np.median(earlier)) - np.log(np.median(later)) - jump) < abs(jump) / 2
    moves = np.abs(np.concatenate([np.diff(np.log(earlier)), np.diff(np.log(later))]))
    # Ordinary news can move a price by a third, so 3-for-2 must fit more closely.
    if errors.min() > (0.03 if ratio == 1.5 else 0.12) or not lasts or moves.max(initial=0) > abs(jump) / 2:
        return None
    shares = ("3", "2") if ratio == 1.5 else (f"{ratio:g}", "1")
    return "-for-".join(shares if jump > 0 else shares[::-1])


def _holes(bars: Bars) -> Iterator[Notice]:
    gaps = bars.time[1:] - bars.close_time[:-1]
    holes = np.flatnonzero(gaps > _longest_usual_gap(bars, gaps))
    if len(holes):
        longest = holes[np.argsort(-gaps[holes], kind="stable")][:_LISTED]
        found = [f"for {_duration(gaps[index])} before {_when(bars, index + 1)}" for index in longest]
        yield Notice(
            "long_gap",
            f"there are no bars {_some(found, len(holes))}, which is unusually long for these bars; "
            "unless the market was closed, data is missing, and indicators run straight across the hole",
        )


def _longest_usual_gap(bars: Bars, gaps: Times) -> float:
    length = Timeframe.parse(bars.timeframe).ms
    if length > DAY:
        return max(length * 1.5, WEEK)
    # The epoch was a Thursday. From Saturday 12:00 to Sunday 00:00 UTC, only markets that never close trade.
    on_saturday = (bars.close_time - 1) % WEEK // (12 * HOUR) == 5
    has_weeks = bars.time[-1] - bars.time[0] >= 3 * WEEK
    if not has_weeks and not on_saturday.any():
        return 2 * _LONG_WEEKEND
    # The longest gap of an ordinary week is the weekend, or in a market with none, a lull in trading.
    periods = bars.time[1:] // (WEEK if has_weeks else DAY)
    starts = np.flatnonzero(np.diff(periods, prepend=periods[0] - 1))
    usual = float(np.quantile(np.maximum.reduceat(gaps, starts), 0.5, method="lower"))
    return min(max(10 * usual, 10 * length, HOUR), usual + _LONG_WEEKEND + HOUR)


def _zero_lows(bars: Bars) -> Iterator[Notice]:
    zero = bars.low == 0
    if zero.any() and zero.mean() < 0.5 and bars.low[~zero].min() > np.median(bars.high - bars.low) * 5:
        found = [f"at {_when(bars, index)}" for index in np.flatnonzero(zero)[:_LISTED]]
        yield Notice(
            "zero_price",
            f"the low is 0 {_some(found, int(zero.sum()))}, far from every other price; "
            "it inflates ranges such as the ATR, so correct or remove such rows",
        )


def _when(bars: Bars, index: int) -> str:
    dates = bars.trading_date
    return format_time(bars.time[index]) if dates is None else format_time(dates[index])[:10]


def _duration(ms: int) -> str:
    size, unit = (
        (DAY, "days") if ms >= 2 * DAY else (HOUR, "hours") if ms >= 2 * HOUR else (MINUTE, "minutes")
    )
    return f"{ms / size:,.0f} {unit}"


def _some(found: list[str], total: int) -> str:
    return ", ".join(found[:_LISTED]) + (
        f" and in {total - _LISTED:,} more places" if total > _LISTED else ""
    )

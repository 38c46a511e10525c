"""The trading dates of bars of a day or longer, each as the epoch ms of that date's midnight UTC."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from onbar.market.timeframe import DAY, HOUR, Timeframe, Times, format_time

_WEEK, _MONTH = Timeframe(1, "w"), Timeframe(1, "mo")


def date_of(times: Times) -> Times:
    return times - times % DAY


def format_date(date: int) -> str:
    return str(np.datetime64(int(date) // DAY, "D"))


class Dated(Protocol):
    """The part of `Bars` that names them."""

    time: Times
    trading_date: Times | None


def date_at(bars: Dated | None, time: float) -> str | None:
    """The trading date of the daily or longer bar that opens at `time`, if there is one."""
    if bars is None or bars.trading_date is None or not abs(time) < 2**62:
        return None
    index = int(bars.time.searchsorted(int(time)))
    is_opening = index < len(bars.time) and bars.time[index] == time
    return format_date(bars.trading_date[index]) if is_opening else None


def bar_name(bars: Dated | None, time: int) -> str:
    """For messages: a daily or longer bar's date, and any other time in UTC."""
    return date_at(bars, time) or format_time(time)


def dates_covered(dates: Times, timeframe: Timeframe) -> tuple[Times, Times]:
    """Each bar's first date, and the one after its last.

    Weeks and months are the calendar's, whichever of their days dates them. A weekend begins the next week.
    """
    if timeframe.unit == "mo":
        dates = _MONTH.period_starts(dates)
    elif timeframe.unit == "w":
        dates = _WEEK.period_starts(dates + 2 * DAY)
    return dates, timeframe.close_times(dates)


def dates_of_openings(times: Times, timeframe: Timeframe) -> Times:
    """For bars that come with nothing but the instants at which they open."""
    return likeliest(readings_of_openings(times), timeframe)


def readings_of_openings(times: Times) -> list[Times]:
    """The dates that these instants may open, the likeliest first.

    A day that opens at 14:30 UTC (New York) trades on that date, and one that opens from 15:00 on (Tokyo's
    midnight, FX) on the next. So does one that opens on the hour from 11:00 (midnight in Auckland).
    """
    early_cut, late_cut = date_of(times + 14 * HOUR), date_of(times + 9 * HOUR)
    at_eastern_midnight = not (times % HOUR).any() and (times % DAY >= 11 * HOUR).all()
    usual = early_cut if at_eastern_midnight else late_cut
    # One bar's weekday is no evidence, and a stream's bars must be dated alike.
    return [usual, late_cut, early_cut, date_of(times)] if len(times) > 1 else [usual]


def likeliest(readings: Sequence[Times], timeframe: Timeframe) -> Times:
    """The first reading that fits the calendar, or else the first that gives each bar a date of its own."""
    distinct = [dates for dates in readings if (np.diff(dates) > 0).all()] or readings
    return next((dates for dates in distinct if fits_calendar(dates, timeframe)), distinct[0])


def fits_calendar(dates: Times, timeframe: Timeframe) -> bool:
    """Days and weeks start on weekdays, and months in their first week, but for the odd special session."""
    if timeframe.unit == "mo":
        fits = dates - _MONTH.period_starts(dates) < 7 * DAY
    else:
        fits = np.is_busday((dates // DAY).astype("datetime64[D]"))
    return bool(fits.sum() >= 0.95 * len(dates))

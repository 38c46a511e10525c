"""Joins bars into the periods of a session, as a timeframe with that session does in a definition."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.aggregate import joined, partial_periods, require_multiple
from onbar.market.columns import LATEST, AnyBars, BarColumns
from onbar.market.sessions import Hours, Session, midnight_utc, utc_date, wall_instant
from onbar.market.timeframe import DAY, WEEK, Timeframe, Times, format_time
from onbar.market.trading_dates import dates_covered
from onbar.market.zones import zone

_MARGIN = timedelta(7)


class _Spans(NamedTuple):
    """Columns, with a row for each stretch of trading between an open, the breaks and a close."""

    open: Times
    close: Times
    date: Times
    session: Times
    """Its index among the sessions."""


def aggregate_by_session(bars: AnyBars, tf: str | None, hours: Hours) -> AnyBars:
    """Bars outside the session are left out. Each period opens and closes by the session's clock."""
    tf = tf or bars.timeframe
    short, long = Timeframe.parse(bars.timeframe), Timeframe.parse(tf)
    require_multiple(long, short)
    _require_known(bars, hours)
    first, last = utc_date(int(bars.time[0])) - _MARGIN, utc_date(int(bars.close_time[-1])) + _MARGIN
    sessions = hours.sessions("1d" if long.ms < DAY else tf, first, last)
    spans = _spans_of(sessions)
    at, inside = _locate(bars, short, spans)
    if not inside.any():
        raise DataError("no bar is in the session; check its hours, days and zone, and the zone of the data")
    rows, at = np.flatnonzero(inside), at[inside]
    opens, closes = bars.time[rows], bars.close_time[rows]
    if long.ms < DAY:
        starts, ends = _trading_periods(opens, at, spans, long.ms)
    else:
        starts, ends = np.array([(each.open, each.close) for each in sessions])[spans.session[at]].T
    firsts = np.flatnonzero(np.diff(starts, prepend=starts[0] - 1))
    lasts = np.append(firsts[1:], len(rows)) - 1
    time, close_time, dates = starts[firsts], ends[lasts], None
    warnings = [*bars.warnings, *_dropped(bars, ~inside, hours, first, last)]
    if bars.trading_date is None:
        warnings += _straddling(opens[closes > ends], short, long)
    else:
        opens = spans.open[np.searchsorted(spans.date, spans.date[at])]
        covered = dates_covered(bars.trading_date[rows], short)[1]
        closes = spans.close[np.searchsorted(spans.date, covered) - 1]
    warnings += partial_periods(time, opens[firsts] - time, close_time - closes[lasts], long)
    if long.ms >= DAY:
        dates = spans.date[np.searchsorted(spans.session, spans.session[at[firsts]])]
        if tf.endswith(("w", "mo")):
            dates = long.period_starts(dates)
        # After a long holiday, `opensOn` starts a window further from its date than `Bars` allows.
        time = np.maximum(time, dates - WEEK)
    # No period may hold a price from after its own close.
    close_time = np.maximum(close_time, bars.close_time[rows[lasts]])
    return joined(bars, rows, firsts, long, warnings, time=time, close_time=close_time, trading_date=dates)


def session_periods(bars: BarColumns, tf: str, hours: Hours) -> tuple[NDArray[np.bool_], *tuple[Times, ...]]:
    """For each bar: whether it is in the session, its period's start, end and date, and its own close."""
    length = Timeframe.parse(tf)
    years = utc_date(int(bars.time[0])).year, utc_date(int(bars.close_time[-1])).year
    spans, bounds = _years_of_spans(hours, "1d" if length.ms < DAY else tf, *years)
    short, closes = Timeframe.parse(bars.timeframe), bars.close_time
    at, inside = _locate(bars, short, spans)
    if bars.trading_date is not None and len(bounds):
        stop = np.searchsorted(spans.date, dates_covered(bars.trading_date, short)[1])
        before = np.where(at > 0, np.maximum(bars.time, spans.close[at - 1]), bars.time)
        between = np.minimum(before, np.append(spans.open, LATEST)[at])
        closes = np.where(inside, spans.close[stop - 1], between)
        at = np.clip(np.searchsorted(spans.date, bars.trading_date), at, stop - 1)
    starts, ends, dates = np.zeros((3, len(bars)), np.int64)
    at = at[inside]
    dates[inside] = spans.date[at]
    if length.ms < DAY:
        starts[inside], ends[inside] = _trading_periods(bars.time[inside], at, spans, length.ms)
    else:
        starts[inside], ends[inside] = bounds[spans.session[at]].T
    return inside, starts, ends, dates, closes


@lru_cache(maxsize=64)
def _years_of_spans(hours: Hours, period: str, first: int, last: int) -> tuple[_Spans, Times]:
    """With each session's open and close."""
    sessions = hours.sessions(period, date(first, 1, 1) - _MARGIN, date(last, 12, 31) + _MARGIN)
    bounds = np.array([(each.open, each.close) for each in sessions], dtype=np.int64).reshape(-1, 2)
    return _spans_of(sessions), bounds


def _require_known(bars: BarColumns, hours: Hours) -> None:
    if market := hours.market:
        tz = zone(hours.tz)
        if bars.time[0] < wall_instant(market.first, 0, tz):
            raise DataError(f"at {format_time(bars.time[0])}, {market.why_unknown(is_later=False)}")
        if bars.time[-1] >= wall_instant(market.last, 1440, tz):
            raise DataError(f"at {format_time(bars.time[-1])}, {market.why_unknown(is_later=True)}")


def _spans_of(sessions: list[Session]) -> _Spans:
    rows = [
        (open, close, midnight_utc(window.day), number)
        for number, session in enumerate(sessions)
        for window in session.windows
        for open, close in zip(window.edges[::2], window.edges[1::2], strict=True)
    ]
    return _Spans(*np.array(rows, dtype=np.int64).reshape(-1, 4).T.copy())


def _locate(bars: BarColumns, length: Timeframe, spans: _Spans) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each bar's span, and whether it is in one at all."""
    if bars.trading_date is None:
        at = np.searchsorted(spans.close, bars.time, side="right")
        return at, at < np.searchsorted(spans.open, bars.time, side="right")
    first, stop = dates_covered(bars.trading_date, length)
    at = np.searchsorted(spans.date, first)
    return at, at < np.searchsorted(spans.date, stop)


def _trading_periods(times: Times, at: NDArray[np.intp], spans: _Spans, ms: int) -> tuple[Times, Times]:
    """The start and the end of each time's period, on a clock that runs only while the market trades."""
    ends = np.cumsum(spans.close - spans.open)
    starts = ends - (spans.close - spans.open)
    day_start = starts[np.searchsorted(spans.date, spans.date)][at]
    day_end = ends[np.searchsorted(spans.date, spans.date, side="right") - 1][at]
    traded = starts[at] + times - spans.open[at]
    start = traded - (traded - day_start) % ms
    end = np.minimum(start + ms, day_end)
    to_wall = spans.open - starts
    return start + to_wall[np.searchsorted(ends, start, side="right")], end + to_wall[
        np.searchsorted(ends, end)
    ]


def _straddling(times: Times, short: Timeframe, long: Timeframe) -> Iterator[Notice]:
    if len(times):
        message = (
            f"{len(times):,} of the {short} bars cross the edge of a {long} period, the first at "
            f"{format_time(times[0])}; each was put in the period in which it opens, which closes with it"
        )
        yield Notice("bars_straddle", message)


def _dropped(
    bars: BarColumns, outside: NDArray[np.bool_], hours: Hours, first: date, last: date
) -> Iterator[Notice]:
    """Warns of bars with trades that the session's hours would hold on an ordinary day."""
    traded = outside & ((bars.volume > 0) | (bars.high > bars.low))
    times = (bars.time if bars.trading_date is None else bars.trading_date)[traded]
    by_calendar, at_night = np.zeros((2, len(times)), dtype=bool)
    trades_at_weekends = False
    for closure in hours.closures(first, last):
        day = midnight_utc(closure.day)
        span = (closure.open, closure.close) if bars.trading_date is None else (day, day + DAY)
        start, stop = np.searchsorted(times, span)
        by_calendar[start:stop] |= closure.by_calendar
        at_night[start:stop] |= closure.kind == "night" and bars.trading_date is None
        trades_at_weekends |= closure.kind == "weekend" and bool(start < stop)
    # A market that trades all weekend has no night session to keep.
    at_night &= not trades_at_weekends
    if at_night.any():
        message = (
            f"the session leaves out {_counted(times[at_night])}, since no trading day follows that night; "
            "if such a night begins the next trading day, add previousTradingDay to --session"
        )
        yield Notice("night_dropped", message)
    if (by_calendar & ~at_night).any():
        message = (
            f'the calendar "{hours.calendar}" drops {_counted(times[by_calendar])}, on holidays, weekends or '
            "shortened days; if this market was open then, give --session its own calendar, or hours and days"
        )
        yield Notice("calendar_dropped_bars", message)


def _counted(times: Times) -> str:
    return (
        f"{len(times):,} traded bar{' at' if len(times) == 1 else 's, the first at'} {format_time(times[0])}"
    )

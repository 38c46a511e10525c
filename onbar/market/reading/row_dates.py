"""Decides the trading date of each row of a file of daily or longer bars, from what the file says."""

from datetime import tzinfo

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.reading.options import Options
from onbar.market.reading.stamps import read_stamps
from onbar.market.reading.table import Table
from onbar.market.reading.wall_clock import offsets_in
from onbar.market.timeframe import DAY, HOUR, MINUTE, WEEK, Timeframe, Times, format_time
from onbar.market.trading_dates import date_of, fits_calendar, likeliest, readings_of_openings


def stated_dates(table: Table, time_column: int, stamps: Times, options: Options) -> Times | None:
    """A `trading_date` column beside the times, as `Bars.to_frame` writes it, if it holds a date a row."""
    if not table.names or "trading_date" not in table.names:
        return None
    if (column := table.names.index("trading_date")) == time_column:
        return None
    try:
        dates = read_stamps(table, column, None, options, []).ms
    except DataError:
        return None
    return None if (dates % DAY).any() or (np.abs(dates - stamps) > WEEK).any() else dates


def row_dates(
    stamps: Times,
    offsets: Times | None,
    zone: tzinfo | None,
    timeframe: Timeframe,
    options: Options,
    notices: list[Notice],
) -> Times:
    """`stamps` are instants, and `offsets` those of the clock on which the file wrote them, if it has one."""
    is_local = offsets is not None and bool(offsets.any())
    at_utc_midnight = not (stamps % DAY).any()
    if zone is not None and not is_local and not at_utc_midnight:
        offsets = offsets_in(zone, stamps)
    wall = stamps if offsets is None else stamps + offsets
    if options.stamped_at_close:
        # A bar that closes at midnight traded on the day before.
        last = date_of(wall - 1)
        return _first_dates(last if is_local else _last_dates(last, timeframe), timeframe)
    written, clock = date_of(wall), wall % DAY
    if not clock.any():
        return written
    if offsets is None:
        return likeliest(readings_of_openings(stamps), timeframe)
    # FX and futures open the evening before, which shows in rows from Sunday to Thursday.
    in_the_evening = np.mean((clock >= 16 * HOUR) & (clock % HOUR <= 15 * MINUTE)) > 0.5
    readings = [written, date_of(wall + 8 * HOUR)] if in_the_evening else [written]
    if not is_local:
        # UTC is seldom the market's own clock, and --tz may be the reader's.
        readings += readings_of_openings(stamps)
    dates = likeliest(readings, timeframe)
    in_the_afternoon = (dates == written).all() and np.median(clock) >= 15 * HOUR
    if in_the_afternoon and options.stamp is None and fits_calendar(dates, timeframe):
        message = (
            f"times such as {format_time(wall[0])[:-1]} look like the ends of {timeframe} bars but were read "
            "as their openings, so each bar keeps its date but is known a bar late; if they are ends, pass "
            "--stamp close"
        )
        notices.append(Notice("stamp_doubtful", message))
    return dates


def _last_dates(last: Times, timeframe: Timeframe) -> Times:
    """On a clock that is not the market's, a close may fall on the day before or after."""
    return likeliest([last, last - DAY, last + DAY], timeframe) if timeframe.ms == DAY else last


def _first_dates(last: Times, timeframe: Timeframe) -> Times:
    unit = Timeframe(1, timeframe.unit if timeframe.unit in ("w", "mo") else "d")
    return date_of(timeframe.open_times(unit.close_times(unit.period_starts(last))))

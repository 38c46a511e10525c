"""Turns a file's stamps into the bars' opening times."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.reading.table import counted
from onbar.market.timeframe import DAY, HOUR, MINUTE, SECOND, Timeframe, Times, format_time

_STRETCH = 20


def opening_times(
    stamps: Times, timeframe: Timeframe, dated: bool, at_close: bool, notices: list[Notice]
) -> Times:
    """`dated` says that the stamps are dates, with no time of day."""
    if not at_close:
        if _look_like_closes(stamps, timeframe, dated):
            message = (
                f"times such as {format_time(stamps[0])} look like the ends of {timeframe} bars but were "
                "read as their openings; if they are ends, pass --stamp close"
            )
            notices.append(Notice("stamp_doubtful", message))
        return stamps
    if not dated:
        closes = closing_times(stamps, timeframe)
        opens = timeframe.open_times(closes)
        if timeframe.ms < DAY:
            # A session's last bar may be short: the hourly bar that closes at 16:00 opened at 15:30.
            opens[1:] = np.maximum(opens[1:], closes[:-1])
    elif timeframe.unit == "d":
        # A daily bar closes on its own date. A day earlier, its prices would be known before they traded.
        opens = stamps - (timeframe.ms - DAY)
        if timeframe.count == 1:
            message = "a date names its whole day, so --stamp close did not move these daily bars"
            notices.append(Notice("stamp_unused", message))
    else:
        # The week or month that ends on that date, or at its first instant.
        unit = Timeframe(1, timeframe.unit)
        opens = timeframe.open_times(unit.close_times(unit.period_starts(stamps - DAY)))
    if (same := np.diff(opens) <= 0).any():
        raise DataError(
            f"two rows close the same {timeframe} bar, the second at {format_time(stamps[1:][same][0])}; "
            "remove one"
        )
    return opens


def closing_times(stamps: Times, timeframe: Timeframe) -> Times:
    """For a file that is stamped at the close."""
    return stamps + _short_of_the_close(stamps, timeframe)


def overlaps(opens: Times, timeframe: Timeframe, rows: NDArray[np.int64]) -> Iterator[Notice]:
    # Clock changes and holidays move the stamps of daily and longer bars, by up to a good part of one.
    shortest = timeframe.ms if timeframe.ms < DAY else timeframe.ms * 0.55
    early = np.diff(opens) < shortest
    if early.any():
        message = f"less than the timeframe, {timeframe}, passes before {counted(rows[1:][early], 'bar')}"
        yield Notice("irregular_bars", message)


def longer_stretches(opens: Times, timeframe: Timeframe, rows: NDArray[np.int64]) -> Iterator[Notice]:
    """Gaps are normal, but not many equal ones in a row: those are the bars of another timeframe."""
    steps = np.diff(opens)
    long = np.flatnonzero(steps >= 2 * timeframe.ms)
    goes_on = (np.diff(long) == 1) & (np.diff(steps[long]) == 0)
    starts = np.flatnonzero(np.append(True, ~goes_on))
    lengths = np.diff(starts, append=len(long))
    if lengths.max() >= _STRETCH:
        message = (
            f"the {lengths.max() + 1:,} bars from row {rows[long[starts[lengths.argmax()]]]} are evenly "
            f"spaced but further apart than {timeframe}; the file may mix timeframes"
        )
        yield Notice("irregular_bars", message)


def doubtful_timeframe(opens: Times, timeframe: Timeframe) -> Iterator[Notice]:
    """With two bars a day, the one step between them may hold a lunch break."""
    if not HOUR < timeframe.ms < DAY or DAY % timeframe.ms == 0 or len(opens) < 4:
        return
    adjacent = np.diff(opens) == timeframe.ms
    if not (adjacent[1:] & adjacent[:-1]).any():
        message = (
            f"the bars were taken for {timeframe} bars from the one step within each day, which may include "
            "a break; give their length with --timeframe, such as --timeframe 2h"
        )
        yield Notice("timeframe_doubtful", message)


def _short_of_the_close(stamps: Times, timeframe: Timeframe) -> int:
    """Some vendors stamp a bar with its last instant: 09:34:59.999, or 09:34:59."""
    for missing, whole in ((1, SECOND), (SECOND, MINUTE)):
        if (
            timeframe.ms >= whole
            and (stamps[0] + missing) % whole == 0
            and not ((stamps + missing) % whole).any()
        ):
            return missing
    return 0


def _look_like_closes(stamps: Times, timeframe: Timeframe, dated: bool) -> bool:
    if timeframe.unit not in ("w", "mo") or not dated:
        return _short_of_the_close(stamps, timeframe) > 0
    into_period = stamps - Timeframe(1, timeframe.unit).period_starts(stamps)
    usual_day = np.median(into_period) // DAY
    return bool(usual_day == 4 if timeframe.unit == "w" else usual_day >= 25)

"""A closing time does not tell when a day's first bar opened, and that bar may be shorter than the rest."""

from collections.abc import Iterator
from datetime import tzinfo

import numpy as np
from numpy.typing import NDArray

from onbar.core.diagnostics import Notice
from onbar.market.columns import FIELDS, BarColumns
from onbar.market.extra import joined_values
from onbar.market.reading.table import Mask, counted
from onbar.market.reading.wall_clock import offsets_in
from onbar.market.timeframe import DAY, HOUR, MINUTE, Timeframe, Times, format_time

_HALF_HOUR = 30 * MINUTE


def doubtful_first_bars(
    opens: Times, timeframe: Timeframe, zone: tzinfo | None, is_flat: Mask, rows: NDArray[np.int64]
) -> Iterator[Notice]:
    firsts = _after_a_night(opens, timeframe)
    # A market that pauses only at weekends has no daily opening to miss.
    if len(opens) < 2 or len(opens) * timeframe.ms > len(firsts) * DAY:
        return
    wall = _on_the_wall(opens[firsts], zone)
    if timeframe.ms > _HALF_HOUR:
        # Bars that count from midnight are cut short by an opening such as 09:30.
        doubtful = (wall % DAY % timeframe.ms == 0) & (len(firsts) > 1)
        cause = "if the market opens later, that bar is a short one"
    else:
        on_the_half_hour = ((wall + timeframe.ms) % _HALF_HOUR == 0) & (timeframe.ms < _HALF_HOUR)
        # In thin trading many bars have one price, so the next must have more.
        doubtful = on_the_half_hour & is_flat[firsts] & ~is_flat[np.minimum(firsts + 1, len(opens) - 1)]
        cause = "it has one price and looks like the opening auction"
    if doubtful.mean() > 0.5:
        clock = format_time(wall[doubtful][0])[11:16]
        message = (
            f"--stamp close makes the day's first bar open at {clock} in {counted(rows[firsts[doubtful]])}; "
            f"{cause}, and a session that opens after {clock} leaves it out. Give the market's opening with "
            f"--opens, such as --opens 09:30, or confirm this one with --opens {clock}"
        )
        yield Notice("first_bar_doubtful", message)


def from_the_opening(bars: BarColumns, closes: Times, opening: int, zone: tzinfo | None) -> BarColumns:
    """A first bar that spans the opening opens then. One that closes then is an auction, and joins the next.

    `closes` are as the file gives them, and `opening` is the time of day in ms.
    """
    timeframe = Timeframe.parse(bars.timeframe)
    firsts = _after_a_night(bars.time, timeframe)
    early_by = (opening - _on_the_wall(bars.time[firsts], zone)) % DAY
    time = bars.time.copy()
    time[firsts] += np.where(early_by < timeframe.ms, early_by, 0)
    auctions = firsts[early_by == timeframe.ms]
    auctions = auctions[~np.isin(auctions + 1, [*firsts, len(bars)])]
    open, high, low, close, volume = (getattr(bars, name).copy() for name in FIELDS)
    open[auctions + 1] = open[auctions]
    high[auctions + 1] = np.maximum(high[auctions], high[auctions + 1])
    low[auctions + 1] = np.minimum(low[auctions], low[auctions + 1])
    volume[auctions + 1] += volume[auctions]
    starts = np.delete(np.arange(len(bars)), auctions + 1)
    return BarColumns(
        *(np.delete(column, auctions) for column in (time, open, high, low, close, volume)),
        timeframe=timeframe,
        symbol=bars.symbol,
        warnings=bars.warnings,
        close_time=np.delete(closes, auctions),
        extra={name: joined_values(name, values, starts) for name, values in bars.extra.items()},
        tick_size=bars.tick_size,
    )


def _after_a_night(opens: Times, timeframe: Timeframe) -> NDArray[np.intp]:
    return np.flatnonzero(np.append(True, np.diff(opens) >= timeframe.ms + 4 * HOUR))


def _on_the_wall(times: Times, zone: tzinfo | None) -> Times:
    return times if zone is None else times + offsets_in(zone, times)

"""Joins bars into longer ones."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from onbar.core.diagnostics import Notice
from onbar.core.errors import UsageError
from onbar.market.columns import AnyBars
from onbar.market.extra import joined_values
from onbar.market.timeframe import DAY, Timeframe, Times, format_time
from onbar.market.trading_dates import date_of, dates_covered, fits_calendar


def aggregate(bars: AnyBars, tf: str | Timeframe) -> AnyBars:
    """Periods count from midnight UTC, weeks from Monday. A period with no bars does not exist."""
    short, long = Timeframe.parse(bars.timeframe), Timeframe.parse(tf)
    if long == short:
        return bars
    require_multiple(long, short)
    warnings = list(bars.warnings)
    dates = bars.trading_date
    if dates is None:
        # By its last instant, so that no period holds a price from after its own close.
        opens, closes = bars.time, bars.close_time
        period = long.period_starts(closes - 1)
        straddling = np.flatnonzero(period > opens)
        if len(straddling):
            message = (
                f"{len(straddling):,} of the {short} bars cross the edge of a {long} period, the first at "
                f"{format_time(opens[straddling[0]])}; each was put in the period in which it closes"
            )
            warnings.append(Notice("bars_straddle", message))
    else:
        opens, closes = dates_covered(dates, short)
        period = long.period_starts(closes - 1)
    firsts = np.flatnonzero(np.diff(period, prepend=period[:1] - 1))
    lasts = np.flatnonzero(np.diff(period, append=period[-1:] + 1))
    time = period[firsts]
    warnings += partial_periods(time, opens[firsts] - time, long.close_times(time) - closes[lasts], long)
    return joined(
        bars,
        slice(None),
        firsts,
        long,
        warnings,
        time=time if dates is None else time + _delays(bars.time, dates, lasts),
        trading_date=date_of(time) if long.ms >= DAY else None,
    )


def require_multiple(long: Timeframe, short: Timeframe) -> None:
    if not long.is_multiple_of(short):
        raise UsageError(
            f"cannot make {long} bars from {short} bars: --tf must be a whole multiple of {short}"
        )


def joined(
    bars: AnyBars,
    rows: slice | NDArray[np.intp],
    firsts: NDArray[np.intp],
    long: Timeframe,
    warnings: list[Notice],
    *,
    time: Times,
    trading_date: Times | None,
    close_time: Times | None = None,
) -> AnyBars:
    """One bar for each run of those rows. `firsts` are the places among them at which the runs start."""
    close = bars.close[rows]
    return type(bars)(
        time,
        bars.open[rows][firsts],
        np.maximum.reduceat(bars.high[rows], firsts),
        np.minimum.reduceat(bars.low[rows], firsts),
        np.append(close[firsts[1:] - 1], close[-1:]),
        np.add.reduceat(bars.volume[rows], firsts),
        timeframe=long,
        symbol=bars.symbol,
        warnings=warnings,
        synthetic=bars.synthetic,
        trading_date=trading_date,
        close_time=close_time,
        extra={name: joined_values(name, values[rows], firsts) for name, values in bars.extra.items()},
        tick_size=bars.tick_size,
    )


def _delays(time: Times, dates: Times, lasts: NDArray[np.intp]) -> Times | int:
    """How long after midnight UTC each period opens, so that it does not close before its last bar has.

    Only a market that trades at weekends is taken to fill its days, and so to trade past that midnight.
    """
    if fits_calendar(dates, Timeframe(1, "d")) or (np.diff(dates) > DAY).all():
        return 0
    delays: Times = np.maximum(time[lasts] - dates[lasts], 0)
    return delays


def partial_periods(time: Times, late_by: Times, early_by: Times, long: Timeframe) -> Iterator[Notice]:
    for end, index, missing, verb in (("first", 0, late_by, "starts"), ("last", -1, early_by, "ends")):
        # A stock's day never fills 24 hours, so an end period is measured against the others.
        usual = np.median(np.delete(missing, index)) if len(time) > 1 else 0
        if len(time) and missing[index] > max(usual, 0):
            message = (
                f"the data {verb} inside the {end} {long} bar ({format_time(time[index])}), "
                "which is kept but may be incomplete"
            )
            yield Notice("partial_period", message)

"""Infers the timeframe from the steps between bars, in spite of gaps."""

import numpy as np

from onbar.core.errors import DataError
from onbar.market.timeframe import DAY, HOUR, SECOND, Timeframe, Times

_DAYS_IN_A_MONTH = 30.44


def infer_timeframe(times: Times) -> Timeframe:
    """`times` are strictly increasing, and at least two."""
    steps = np.diff(times)
    # Clock changes and half days make some days short, and a live last row may follow at any distance.
    if np.mean(steps >= 20 * HOUR) > 0.7:
        return _of_days(np.maximum((steps + DAY // 2) // DAY, 1), times)
    within_a_session = steps <= 12 * HOUR
    if not within_a_session.all() and within_a_session.any():
        return _of_seconds(steps[within_a_session], times[1:][within_a_session])
    return _of_seconds(steps, times[1:])


def _of_seconds(steps: Times, arrivals: Times) -> Timeframe:
    step = _commonest(steps)
    odd = steps % step != 0
    # A lunch break or a short first bar is an odd step too, but one that comes at the same time each day.
    odd_times = len(np.unique(arrivals[odd] % DAY))
    if odd.mean() > 0.2 and not (odd_times <= 6 and odd.sum() >= 2 * odd_times):
        step = int(np.gcd.reduce(steps))
    if step % SECOND or steps.min() > 5 * step:
        raise DataError(
            "the times are not on any grid of whole seconds, so these look like ticks or range bars; "
            "export bars of one fixed timeframe"
        )
    return Timeframe(step // SECOND, "s")


def _of_days(days: Times, times: Times) -> Timeframe:
    usual = _commonest(days)
    if np.mean(days == 1) >= 0.25:
        return Timeframe(1, "d")
    whole_weeks = usual % 7 == 0 and np.mean(days % usual == 0) >= 0.5
    if np.median(days) >= 26:
        # February and the first trading days of months can be whole weeks apart too, but not for long.
        day_of_month = times.astype("datetime64[ms]") - times.astype("datetime64[ms]").astype("datetime64[M]")
        drifts = len(days) > 3 and len(np.unique(day_of_month.astype(np.int64) // DAY)) > 1
        if not (drifts and (days % usual == 0).all()):
            return Timeframe(_commonest(np.rint(days[days >= 26] / _DAYS_IN_A_MONTH).astype(np.int64)), "mo")
    if whole_weeks or (len(days) >= 3 and (days % usual == 0).all()):
        return Timeframe(usual, "d")
    # A holiday moves a week's stamp by a day or two.
    return Timeframe(1, "w" if np.mean((days >= 6) & (days <= 8)) >= 0.5 else "d")


def _commonest(values: Times) -> int:
    """The smallest, where several tie."""
    if np.count_nonzero(values == values[0]) * 2 > len(values):
        return int(values[0])
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])

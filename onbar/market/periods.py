"""Gathers bars into periods as they come, and closes each on the bar that a timeframe's handle does.

stdlib/js/time/timeframes.js is the same rule in the engine, and the two must agree.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onbar.market.bars import FIELDS, Bars
from onbar.market.extra import is_total
from onbar.market.session_bars import session_periods
from onbar.market.session_text import parse_session, session_text
from onbar.market.timeframe import DAY, Timeframe
from onbar.market.trading_dates import date_of, dates_covered

_ANY_DAY = date(2024, 1, 2)


@dataclass
class _Period:
    start: int
    end: int
    date: int
    values: list[float]
    """The FIELDS, and then the extra columns."""


class Periods:
    def __init__(self, tf: str, session: Mapping[str, Any] | None) -> None:
        self._tf = tf
        self._length = Timeframe.parse(tf)
        self._hours = None if session is None else parse_session(session_text(session))
        if self._hours and self._length.ms >= DAY:
            # This refuses a length that no session can have, before there are any bars.
            self._hours.sessions(tf, _ANY_DAY, _ANY_DAY)
        self._forming: _Period | None = None
        self._latest_start: int | None = None

    def take(self, bars: Bars) -> tuple[Bars, NDArray[np.intp]]:
        """The periods that these further bars close, and the index of the bar that closes each."""
        closed = list(self._close(bars))
        closing = np.array([index for index, _ in closed], dtype=np.intp)
        times = np.array([(each.start, each.end, each.date) for _, each in closed], np.int64).reshape(-1, 3).T
        values = np.array([each.values for _, each in closed]).reshape(-1, len(FIELDS) + len(bars.extra)).T
        # A week of daily bars ends by their dates, which may be after its last bar's close by the clock.
        close_time = np.minimum(times[1], bars.close_time[closing])
        periods = bars._with(
            timeframe=str(self._length),
            time=times[0],
            close_time=close_time,
            trading_date=times[2] if self._length.ms >= DAY else None,
            extra=dict(zip(bars.extra, values[len(FIELDS) :], strict=True)),
            **dict(zip(FIELDS, values, strict=False)),
        )
        return periods, closing

    def _close(self, bars: Bars) -> Iterator[tuple[int, _Period]]:
        totals = [is_total(name) for name in bars.extra]
        # Adding one bar at a time gives the engine's sums, wherever the bars were cut.
        rows = np.column_stack([*(getattr(bars, name) for name in FIELDS), *bars.extra.values()]).tolist()
        places = zip(*(column.tolist() for column in self._locate(bars)), strict=True)
        for index, (row, (is_inside, start, end, day, closes)) in enumerate(zip(rows, places, strict=True)):
            if is_inside and start != self._latest_start:
                if self._forming:
                    yield index, self._forming
                self._forming, self._latest_start = _Period(start, end, day, row), start
            elif is_inside and self._forming:
                _add(self._forming.values, row, totals)
            if self._forming and closes >= self._forming.end:
                yield index, self._forming
                self._forming = None

    def _locate(self, bars: Bars) -> tuple[NDArray[Any], ...]:
        if self._hours:
            return session_periods(bars, self._tf, self._hours)
        length, within, closes = self._length, bars.time, bars.close_time
        if bars.trading_date is not None:
            closes = dates_covered(bars.trading_date, Timeframe.parse(bars.timeframe))[1]
            within = closes - DAY
        starts = length.period_starts(within)
        ends = length.close_times(starts)
        if length.ms < DAY:
            ends = np.minimum(ends, date_of(starts) + DAY)
        return np.ones(len(bars), np.bool_), starts, ends, date_of(starts), closes


def _add(period: list[float], bar: list[float], totals: list[bool]) -> None:
    period[1:5] = max(period[1], bar[1]), min(period[2], bar[2]), bar[3], period[4] + bar[4]
    for at, sums in enumerate(totals, len(FIELDS)):
        if bar[at] == bar[at]:
            period[at] = period[at] + bar[at] if sums and period[at] == period[at] else bar[at]

"""Whether the bars that a stream is given follow those that it has had."""

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market import Bars, Timeframe
from onbar.market.timeframe import DAY, HOUR, MINUTE, WEEK, Times, format_time

_QUARTER_HOUR = 15 * MINUTE
_SUNDAY = 3
"""Counted from the epoch, which was a Thursday."""


class Continuity:
    def __init__(self, timeframe: Timeframe, symbol: str | None) -> None:
        self._timeframe = timeframe
        self._symbol = symbol
        """The host's name for the market, which may differ from that of a file of its history."""
        self._bars_symbol = ""
        # Two bars are kept, since the pause before a bar tells whether it may be a short one.
        self._opens = self._closes = self._dates = np.empty(0, np.int64)

    def accept(self, bars: Bars) -> list[Notice]:
        """Raises DataError, and remembers nothing of them, unless all the bars follow."""
        if bars.timeframe != str(self._timeframe):
            raise DataError(f"this stream takes {self._timeframe} bars, and these are {bars.timeframe}")
        if not len(bars):
            return []
        warnings = self._check_symbol(bars.symbol)
        known = len(self._opens)
        if known and bars.time[0] <= self._opens[-1]:
            raise DataError(
                f"the bar at {format_time(bars.time[0])} is not later than the last one pushed, "
                f"at {format_time(self._opens[-1])}; push each closed bar once, in order"
            )
        opens = np.concatenate((self._opens, bars.time))
        closes = np.concatenate((self._closes, bars.close_time))
        dates = opens if bars.trading_date is None else np.concatenate((self._dates, bars.trading_date))
        pauses = opens[1:] - closes[:-1]
        if pauses.any():
            self._refuse_overlap(opens, closes, dates, max(known - 1, 0))
            warnings += self._gaps(opens, pauses, max(known - 1, 0))
        self._opens, self._closes, self._dates = (column[-2:].copy() for column in (opens, closes, dates))
        self._bars_symbol = self._bars_symbol or bars.symbol
        return warnings

    def _check_symbol(self, symbol: str) -> list[Notice]:
        if symbol.casefold() in ("", self._bars_symbol.casefold(), (self._symbol or "").casefold()):
            return []
        name = self._symbol or self._bars_symbol
        if self._bars_symbol or (name and len(self._opens)):
            raise DataError(
                f'this stream is of "{name}", and these bars are of "{symbol}"; make a stream for each '
                "symbol, or give the bars of one market the same symbol"
            )
        if self._symbol and self._symbol.casefold() not in symbol.casefold():
            message = f'the stream was made for "{name}", and its first bars are of "{symbol}"'
            return [Notice("symbol_differs", message)]
        return []

    def _refuse_overlap(self, opens: Times, closes: Times, dates: Times, first: int) -> None:
        """A bar's close is mostly reckoned from its length, so one that really is short seems to overlap."""
        length, steps, pauses = self._timeframe, np.diff(opens), opens[1:] - closes[:-1]
        if length.ms < DAY:
            begins_session = np.append(True, pauses[:-1] > 0)
            is_short = begins_session & (steps % _QUARTER_HOUR == 0)
            # A change of the clocks takes an hour from a bar.
            is_short |= (pauses == -HOUR) & (steps % HOUR == 0)
        else:
            is_short = steps >= length.ms * 2 // 3
            if length.ms == DAY:
                # Some currency feeds give Sunday evening a bar of its own.
                is_short |= (opens[:-1] % WEEK // DAY == _SUNDAY) & (opens[1:] % WEEK // DAY > _SUNDAY)
            elif length.count == 1:
                # Holidays move the opening of a week or a month by days.
                is_short |= np.diff(length.period_starts(dates)) > 0
        overlaps = np.flatnonzero(((pauses < 0) & ~is_short)[first:])
        if len(overlaps):
            at = first + overlaps[0]
            raise DataError(
                f"the bar at {format_time(opens[at + 1])} overlaps the {length} bar at "
                f"{format_time(opens[at])}, which closes at {format_time(closes[at])}; push each bar once, "
                "when it has closed, with its opening time. Give a bar that really is short its close_time"
            )

    def _gaps(self, opens: Times, pauses: Times, first: int) -> list[Notice]:
        at = first + int(pauses[first:].argmax())
        if pauses[at] <= max(WEEK, 2 * self._timeframe.ms):
            return []
        message = (
            f"{pauses[at] // DAY:,} days have no bars, between those at {format_time(opens[at])} and "
            f"{format_time(opens[at + 1])}, and indicators run on across the gap. If the market was open, "
            "make a new stream and push the whole history"
        )
        return [Notice("long_gap", message)]

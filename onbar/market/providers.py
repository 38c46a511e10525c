"""The protocol of a source of market data, and the call that takes only closed bars from one."""

import time
from typing import Protocol

import numpy as np

from onbar.core.errors import DataError
from onbar.market.bars import Bars
from onbar.market.timeframe import Timeframe

# A provider's clock may lag the host's, and a bar's last trades take a moment to arrive.
SETTLE_MS = 2_000


class Provider(Protocol):
    """A source of bars. Times are epoch milliseconds."""

    def fetch(self, symbol: str, timeframe: str, start: int, end: int) -> Bars | None:
        """Every bar that opens from `start` to before `end`, or None where there is none.

        The reply may hold bars outside that span, and the forming bar.
        """
        ...


def closed_bars(
    provider: Provider, symbol: str, timeframe: str, *, since: int, now: int | None = None
) -> Bars | None:
    """The bars that open at or after `since` and have closed by `now`, or None where there is none."""
    # The clock is read before the request, since a bar may close while its unfinished prices are on the way.
    if now is None:
        now = time.time_ns() // 1_000_000
    length = Timeframe.parse(timeframe)
    bars = provider.fetch(symbol, str(length), since, now)
    if bars is None:
        return None
    if Timeframe.parse(bars.timeframe) != length:
        raise DataError(f"The provider gave {bars.timeframe} bars of {symbol}, but {length} was asked for")
    first = int(np.searchsorted(bars.time, since))
    stop = int(np.searchsorted(bars.close_time, now - SETTLE_MS, side="right"))
    return bars[first:stop] if first < stop else None

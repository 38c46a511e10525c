"""What the built-in providers share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import UsageError
from onbar.market.aggregate import aggregate
from onbar.market.bars import Bars
from onbar.market.timeframe import DAY, MINUTE, Timeframe

Progress = Callable[[int, int], None]
"""Is told how much of how much is done."""

# Quotes may be delayed. yfinance takes a span to be final after this long too.
LONGEST_DELAY = 30 * MINUTE


class PagedProvider(ABC):
    """A provider that has a few timeframes of its own, and makes the others from them."""

    longest_closure = 0
    """For how long its markets may ordinarily have no bar."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def timeframes(self) -> Collection[Timeframe]: ...

    @abstractmethod
    def fetch_own(
        self, symbol: str, length: Timeframe, start: int, end: int, progress: Progress | None
    ) -> Bars | None:
        """Bars of one of its own timeframes, without any that the provider may still be forming."""

    def reach(self, length: Timeframe) -> int | None:
        """How far back its bars of that length go, where that is known."""
        return None

    def base_of(self, length: Timeframe) -> Timeframe:
        """The longest of its own timeframes from which `length` can be made."""
        own = sorted(self.timeframes(), key=lambda each: each.ms)
        if not (fitting := [each for each in own if length.is_multiple_of(each)]):
            raise UsageError(
                f"{self.name} has no {length} bars; give --tf a multiple of {', '.join(map(str, own))}"
            )
        return fitting[-1]

    def starts_late(self, bars: Bars, start: int) -> bool:
        """Whether the bars begin too long after `start` for a closed market to be the cause."""
        return int(bars.time[0]) - start > 2 * Timeframe.parse(bars.timeframe).ms + self.longest_closure

    def fetch(self, symbol: str, timeframe: str, start: int, end: int) -> Bars | None:
        length, now = Timeframe.parse(timeframe), now_ms()
        if (base := self.base_of(length)) == length:
            return self.fetch_own(symbol, length, start, end, None)
        until = min(end + length.ms + DAY, now)
        bars = self.fetch_own(symbol, base, start - lead(base), until, None)
        if bars is None:
            return None
        if self.starts_late(bars, start):
            # A period that opens before the provider's oldest bar would lack its first part.
            start = int(bars.time[0]) - (lead(base) if base.ms >= DAY else 0)
        return whole_periods(aggregate(bars, length), bars, start, min(until, now - LONGEST_DELAY))


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def lead(base: Timeframe) -> int:
    """How long before its period a bar of it may open, as Tokyo's Monday does."""
    return min(base.ms, DAY)


def whole_periods(periods: Bars, parts: Bars, start: int, known_until: int) -> Bars | None:
    """The periods from `start` on to which no part can be added. No part is missing before `known_until`."""
    first = int(np.searchsorted(periods.time, start))
    stop = int(np.searchsorted(periods.close_time, max(parts.close_time[-1], known_until), side="right"))
    warnings = tuple(each for each in periods.warnings if each.code != "partial_period")
    return periods[first:stop]._with(warnings=warnings) if first < stop else None


def usable_rows(prices: Any) -> tuple[Any, list[Notice]]:
    """Which rows of open, high, low and close make a bar, and a warning for those that do not."""
    usable = np.isfinite(prices).all(axis=1) & (prices[:, 1] >= prices[:, 2])
    message = f"{(~usable).sum():,} of the provider's bars lack a price or have the high below the low"
    return usable, [] if usable.all() else [Notice("rows_dropped", f"{message}, and were left out")]


def library(name: str) -> Any:
    try:
        import_module("tenacity")
        return import_module(name)
    except ImportError:
        raise UsageError('bars from a provider need the extra: pip install "onbar[feeds]"') from None

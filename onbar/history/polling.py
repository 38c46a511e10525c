"""Keeps one market's bars up to date from its provider, and knows when to ask."""

from dataclasses import dataclass

import numpy as np

from onbar.core.errors import DataError
from onbar.market import Bars, Timeframe
from onbar.market.bars import FIELDS
from onbar.market.columns import concatenated
from onbar.market.extra import with_columns
from onbar.market.providers import SETTLE_MS, Provider, closed_bars
from onbar.market.timeframe import MINUTE, WEEK, format_time
from onbar.market.trading_dates import bar_name

GRACE_MS = MINUTE
"""How long after its close a provider may take to give a bar."""
_RECHECKED_BARS = 5
_MISSED_BARS = 2
# Yahoo sends single-precision prices, whose last digits vary between replies.
_TOLERANCE = 1e-6
_SHORTEST_PAUSE_MS, _LONGEST_PAUSE_MS = 2_000, 30 * MINUTE


@dataclass(frozen=True)
class Market:
    """A symbol at a provider."""

    provider: Provider
    symbol: str
    name: str | None = None
    """What the store and the alerts call it; by default `symbol`."""
    timeframe: str | None = None
    """Only for another symbol, whose bars may have another length than the watch's."""


class BrokenHistoryError(DataError):
    """The provider's bars cannot be joined to the stored ones, and asking again will not help."""


def refreshed(
    market: Market, stored: Bars | None, timeframe: str, columns: tuple[str, ...], *, since: int, now: int
) -> tuple[Bars, int | None]:
    """All the closed bars, and the time of the first one that was revised. `since` is for a first fetch.

    New bars are joined to stored ones only at a bar on which both agree.
    """

    def fetch(start: int) -> Bars:
        bars = closed_bars(
            market.provider, market.symbol, market.timeframe or timeframe, since=start, now=now
        )
        if bars is None:
            raise DataError(f"the provider gave no bars of {market.symbol} since {format_time(start)}")
        return with_columns(bars, columns)

    if stored is None:
        return fetch(since), None
    for start in dict.fromkeys((int(stored.time[-_RECHECKED_BARS:][0]), int(stored.time[0]))):
        fresh = fetch(start)
        if fresh.time[0] > stored.time[-1]:
            continue
        revised = first_difference(fresh, stored, _TOLERANCE)
        if revised is None:
            return extended(stored, fresh), None
        if fresh.time[-1] < stored.time[-1]:
            raise DataError(f"the provider's bars of {market.symbol} end before the stored ones")
        if revised > fresh.time[0] or fresh.time[0] == stored.time[0]:
            earlier = stored[: int(np.searchsorted(stored.time, fresh.time[0]))]
            return (concatenated([earlier, fresh], fresh) if len(earlier) else fresh), revised
    cause = "do not reach the stored ones" if fresh.time[0] > stored.time[-1] else "were revised"
    raise BrokenHistoryError(
        f"the provider's bars of {market.symbol} {cause}, and go back only to "
        f"{bar_name(fresh, int(fresh.time[0]))}; to start over, save the events with onbar events --out, "
        "and delete them with onbar forget"
    )


def first_difference(given: Bars, stored: Bars, tolerance: float = 0) -> int | None:
    """The first given bar within the stored span that is new or changed. One left out is no difference."""
    first = int(np.searchsorted(given.time, stored.time[0]))
    within = given[first : int(np.searchsorted(given.time, stored.time[-1], side="right"))]
    at = np.searchsorted(stored.time, within.time)
    pairs = [(getattr(within, name), getattr(stored, name)) for name in FIELDS]
    pairs += [(values, stored.extra[name]) for name, values in within.extra.items() if name in stored.extra]
    alike = within.time == stored.time[at]
    for new, old in pairs:
        alike &= np.isclose(new, old[at], rtol=tolerance, atol=0, equal_nan=True)
    return None if alike.all() else int(within.time[alike.argmin()])


def extended(stored: Bars, given: Bars) -> Bars:
    later = given[int(np.searchsorted(given.time, stored.time[-1], side="right")) :]
    return concatenated([stored, later], later) if len(later) else stored


def next_close(bars: Bars) -> int:
    """If the market stays open."""
    return int(Timeframe.parse(bars.timeframe).close_times(bars.close_time[-1:])[0])


def next_poll(bars: Bars, now: int) -> int:
    """Just after the next close; and the longer a bar is overdue, the less often."""
    wait = next_close(bars) + SETTLE_MS - now
    if wait > 0:
        # Sessions can close a bar earlier than its length suggests.
        return now + min(wait, _LONGEST_PAUSE_MS)
    return now + min(max(-wait // 2, _SHORTEST_PAUSE_MS), GRACE_MS)


def is_overdue(timeframe: str, since: int, now: int) -> bool:
    """Whether an open market would have given enough bars for their absence to tell."""
    return now - GRACE_MS - since >= _MISSED_BARS * Timeframe.parse(timeframe).ms


def is_quiet(bars: Bars, now: int, arrived_at: int = 0) -> bool:
    """Whether bars are missing. Nights and weekends are told by the same hours of the week before.

    A delayed feed is not quiet while its bars keep coming: the last one came at `arrived_at`.
    """
    last, until = int(bars.close_time[-1]), now - GRACE_MS
    if not is_overdue(bars.timeframe, max(last, arrived_at), now):
        return False
    if until - last > WEEK or bars.time[0] > last - WEEK:
        return True
    first, stop = np.searchsorted(bars.close_time, [last - WEEK, until - WEEK], side="right")
    return bool(stop - first >= _MISSED_BARS)

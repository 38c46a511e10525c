"""Brings one watched market its bars, and those of the other symbols that its flow uses."""

from collections.abc import Iterator, Mapping

import numpy as np

from onbar.core.errors import DataError, OnbarError
from onbar.history import polling
from onbar.history.alerts import Alert
from onbar.history.live_collection import LiveCollection, Setup
from onbar.history.polling import GRACE_MS, BrokenHistoryError, Market
from onbar.history.span import joined_symbol
from onbar.market import Bars, Timeframe
from onbar.market.extra import with_columns
from onbar.market.fetching.fetch import default_span
from onbar.market.fetching.paged import PagedProvider
from onbar.market.timeframe import format_time

_LATE_AFTER_MS = 3 * GRACE_MS
_FIRST_RETRY_MS = 2_000


class Follower:
    def __init__(
        self, setup: Setup, name: str, symbol: str, others: Mapping[str, Market | Bars], history_ms: int
    ) -> None:
        """`history_ms` is how far back a first fetch goes."""
        self.live = LiveCollection(setup, name, symbol)
        self.due = setup.started_at
        """When to poll next."""
        self._setup, self._history_ms = setup, history_ms
        self._polled = {symbol: each for symbol, each in others.items() if isinstance(each, Market)}
        self._fixed: dict[str, Bars] = {}
        for other, each in others.items():
            if isinstance(each, Bars):
                bars, stored = with_columns(each, setup.columns), self.live.others.get(other)
                self._fixed[other] = bars if stored is None else joined_symbol(other, bars, stored)
        self._retry_ms = 0
        self._is_quiet = False
        self._newest: int | None = None
        self._arrived_at = 0

    def take(self, given: Bars, now: int) -> Iterator[Alert]:
        """Closed bars from the caller. Those that are stored are skipped."""
        live, bars = self.live, with_columns(given, self._setup.columns)
        if bars.timeframe != live.key.timeframe:
            raise DataError(f"this watch takes {live.key.timeframe} bars, and these are {bars.timeframe}")
        if not len(bars):
            return
        if live.bars is not None:
            if (changed := polling.first_difference(bars, live.bars)) is not None:
                raise DataError(
                    f"the bar of {format_time(changed)} differs from the stored bars; "
                    "collect them with --replace, or start over with onbar forget"
                )
            bars = polling.extended(live.bars, bars)
        try:
            others, is_revised = self._others(bars, now)
        except Exception as error:
            if isinstance(error, BrokenHistoryError) or self._polled.keys() - live.others.keys():
                raise
            # Once the missing bars come, the events are corrected.
            self._note_outage(error)
            others, is_revised = live.others, False
        else:
            self._note_recovery()
        yield from live.update(bars, others, is_revised=is_revised, late_until=self._setup.started_at)

    def poll(self, market: Market, now: int) -> Iterator[Alert]:
        live = self.live
        try:
            bars, is_revised = self._refreshed(market, live.bars, now - self._history_ms, now)
            others, are_revised = self._others(bars, now)
        except Exception as error:
            # With nothing stored, a misspelt symbol is likelier than an outage.
            if isinstance(error, BrokenHistoryError) or live.bars is None:
                raise
            self._note_outage(error)
            self.due = now + self._retry_ms
            return
        self._note_recovery()
        self._note_silence(bars, now)
        ready = bars[: max(self._count_ready(bars, others, now), len(live.bars or ()), 1)]
        self.due = min(
            polling.next_poll(each, now) for each in (ready, *map(others.__getitem__, self._polled))
        )
        late_until = max(self._setup.started_at, now - _LATE_AFTER_MS)
        yield from live.update(ready, others, is_revised=is_revised or are_revised, late_until=late_until)

    def _refreshed(self, market: Market, stored: Bars | None, since: int, now: int) -> tuple[Bars, bool]:
        setup = self._setup
        bars, revised = polling.refreshed(
            market, stored, setup.timeframe, setup.columns, since=max(since, 0), now=now
        )
        if stored is None:
            self.live.warn_once(bars.warnings)
            if isinstance(market.provider, PagedProvider) and market.provider.starts_late(bars, since):
                first, asked = format_time(int(bars.time[0])), format_time(max(since, 0))
                message = f"the provider's bars of {market.symbol} start at {first}, not at {asked}"
                self.live.warn("span_shortened", message)
        if revised is not None:
            message = (
                f"the provider revised its bars of {market.symbol} from {format_time(revised)} on, "
                "so the flow is run again, and its stored events may change"
            )
            self.live.warn("bars_revised", message)
        return bars._with(warnings=()), revised is not None

    def _others(self, bars: Bars, now: int) -> tuple[dict[str, Bars], bool]:
        """With whether any differs from its stored bars."""
        stored, others = self.live.others, dict(self._fixed)
        is_revised = any(
            not np.array_equal(each.time[: len(stored[symbol])], stored[symbol].time)
            for symbol, each in others.items()
            if symbol in stored
        )
        since = min(int(bars.time[0]), now - self._history_ms)
        for symbol, market in self._polled.items():
            length = Timeframe.parse(market.timeframe or bars.timeframe)
            # A short span holds too few of the longer bars to warm up on.
            is_longer = length.ms > Timeframe.parse(bars.timeframe).ms
            start = min(since, now - default_span(length)) if is_longer else since
            others[symbol], differs = self._refreshed(market, stored.get(symbol), start, now)
            is_revised |= differs
        return others, is_revised

    def _count_ready(self, bars: Bars, others: Mapping[str, Bars], now: int) -> int:
        """A bar waits a little for another symbol's bar that it should see."""
        closes = [polling.next_close(others[symbol]) for symbol in self._polled]
        awaited = [close for close in closes if now < close + GRACE_MS]
        return int(np.searchsorted(bars.close_time, min(awaited))) if awaited else len(bars)

    def _note_outage(self, error: Exception) -> None:
        if not self._retry_ms:
            # The message of a host's own provider may hold its key.
            cause = str(error) if isinstance(error, OnbarError) else type(error).__name__
            self.live.warn("feed_down", f"bars cannot be fetched ({cause}); the watch keeps trying")
        self._retry_ms = min(2 * self._retry_ms or _FIRST_RETRY_MS, GRACE_MS)

    def _note_recovery(self) -> None:
        if self._retry_ms:
            self.live.warn("feed_resumed", "the provider answers again, and the missed bars are filled in")
        self._retry_ms = 0

    def _note_silence(self, bars: Bars, now: int) -> None:
        if self._newest is not None and bars.time[-1] > self._newest:
            self._arrived_at = now
        self._newest = int(bars.time[-1])
        was_quiet, self._is_quiet = self._is_quiet, polling.is_quiet(bars, now, self._arrived_at)
        last = format_time(int(bars.close_time[-1]))
        if self._is_quiet and not was_quiet:
            self.live.warn("feed_quiet", f"no bar has closed since {last}; the market or the feed has paused")
        elif was_quiet and not self._is_quiet:
            self.live.warn("feed_resumed", f"bars come again, up to {last}")

"""Crypto exchanges, through ccxt."""

import re
import threading
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

import numpy as np

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import DataError, UsageError
from onbar.market.bars import Bars
from onbar.market.fetching.paged import PagedProvider, Progress, library, now_ms, usable_rows
from onbar.market.fetching.retrying import ProviderUnavailableError, retried
from onbar.market.providers import SETTLE_MS
from onbar.market.timeframe import DAY, SECOND, Timeframe

# No exchange is older than Bitcoin's first block, so earlier pages need not be asked for.
_EARLIEST = 1_230_940_800_000
_PAGE_WHERE_UNKNOWN = 100


class CcxtProvider(PagedProvider):
    def __init__(self, exchange: Any) -> None:
        """`exchange` is a ccxt client, which spaces its requests by the exchange's rate limit."""
        super().__init__(exchange.id)
        if not exchange.has.get("fetchOHLCV"):
            raise UsageError(f"{self.name} offers no bars through ccxt; name another exchange")
        self._exchange = exchange
        # The client keeps its last reply and its rate limit without a lock.
        self._lock = threading.Lock()
        self._banned_until = 0

    def timeframes(self) -> dict[Timeframe, str]:
        # Exchanges disagree on the day that starts a longer bar, so those are made from days.
        names = [name for name in self._exchange.timeframes or () if re.fullmatch(r"[1-9]\d*[smhd]", name)]
        return {length: name for name in names if (length := Timeframe.parse(name)).ms <= DAY}

    def fetch_own(
        self, symbol: str, length: Timeframe, start: int, end: int, progress: Progress | None
    ) -> Bars | None:
        market = self._market(symbol)
        limit = int(self._exchange.feature_value(symbol, "fetchOHLCV", "limit") or _PAGE_WHERE_UNKNOWN)
        request = partial(self._exchange.fetch_ohlcv, symbol, self.timeframes()[length], limit=limit)
        start, end = max(start, _EARLIEST), min(end, now_ms())
        pages, cursor = [np.empty((0, 6))], start
        while cursor < end:
            reply, clock = self._ask(symbol, partial(request, since=cursor))
            page = np.array([row[:6] for row in reply], dtype=np.float64).reshape(-1, 6)
            page = page[page[:, 0] >= cursor]
            if len(page):
                # A later bar or the exchange's clock shows that a bar has closed. The host's may be ahead.
                newest = int(page[:, 0].max())
                pages.append(page[(page[:, 0] < newest) | (page[:, 0] + length.ms <= clock - SETTLE_MS)])
                cursor = newest + length.ms
            else:
                # Many exchanges answer for a window of one page, so an empty one is a hole and not the end.
                cursor += max(limit - 1, 1) * length.ms
            if progress:
                progress(min(cursor, end) - start, end - start)
        # Of the rows for one time, the last one sent counts.
        rows = np.concatenate(pages)[::-1]
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
        usable, warnings = usable_rows(rows[:, 1:5])
        if not usable.any():
            return None
        time, open, high, low, close, volume = rows[usable].T
        in_ticks = self._exchange.precisionMode == library("ccxt").TICK_SIZE
        return Bars(
            time,
            open,
            high,
            low,
            close,
            np.nan_to_num(volume),
            timeframe=length,
            symbol=symbol,
            warnings=warnings,
            tick_size=(market["precision"].get("price") or None) if in_ticks else None,
        )

    def _market(self, symbol: str) -> Any:
        markets, _ = self._ask(symbol, self._exchange.load_markets)
        if symbol not in markets and symbol not in self._exchange.markets_by_id:
            repair = (
                did_you_mean(symbol.upper(), markets) or "write BTC/USDT, or BTC/USDT:USDT for a perpetual"
            )
            raise UsageError(f'{self.name} has no market "{symbol}"; {repair}')
        return self._exchange.market(symbol)

    def _ask(self, symbol: str, request: Callable[[], Any]) -> tuple[Any, int]:
        """The reply, and the time at which the exchange gave it."""
        ccxt, exchange = library("ccxt"), self._exchange

        def attempt() -> tuple[Any, int]:
            asked_at, exchange.last_response_headers = now_ms(), {}
            try:
                return request(), _date(exchange.last_response_headers) or asked_at
            except (ccxt.RateLimitExceeded, ccxt.DDoSProtection):
                wait = str(exchange.last_response_headers.get("Retry-After", ""))
                raise self._limited(int(wait) if wait.isdecimal() else 0) from None
            except ccxt.OperationFailed as error:
                raise ProviderUnavailableError(f"{self.name} cannot be reached ({error!s:.300})") from None
            except ccxt.BaseError as error:
                raise DataError(
                    f"{self.name} refused the request for {symbol} ({error!s:.300}). "
                    "If it keeps no bars that old, give a shorter --last or a longer --tf"
                ) from None

        with self._lock:
            # An exchange lengthens the ban of a client that goes on asking, for any symbol.
            if (left := self._banned_until - now_ms()) > 0:
                raise self._limited(-(-left // SECOND))
            try:
                return retried(attempt)
            except ProviderUnavailableError as error:
                if error.retry_after:
                    self._banned_until = now_ms() + round(error.retry_after * SECOND)
                raise

    def _limited(self, seconds: int) -> ProviderUnavailableError:
        when = f"in {seconds:,} seconds" if seconds else "later"
        message = f"{self.name} is limiting requests; try again {when}"
        return ProviderUnavailableError(message, is_limited=True, retry_after=seconds)


def _date(headers: Mapping[str, str]) -> int | None:
    try:
        return int(parsedate_to_datetime(headers.get("Date", "")).timestamp() * 1000)
    except ValueError:
        return None

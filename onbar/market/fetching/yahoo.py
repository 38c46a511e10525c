"""Stocks, funds, indices, FX and futures from Yahoo Finance, through yfinance."""

import logging
import re
import threading
import time
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from onbar.core.errors import DataError, UsageError
from onbar.market.bars import Bars
from onbar.market.columns import concatenated
from onbar.market.fetching import retrying
from onbar.market.fetching.paged import LONGEST_DELAY, PagedProvider, Progress, library, now_ms, usable_rows
from onbar.market.fetching.retrying import ProviderUnavailableError, retried
from onbar.market.timeframe import DAY, MINUTE, SECOND, Timeframe, Times

# Yahoo refuses a whole request that starts further back than this many days.
_REACH_DAYS = {"1m": 30, "2m": 60, "5m": 60, "15m": 60, "30m": 60, "90m": 60, "1h": 730, "1d": 99 * 365}
# The edge of that reach moves on while a request waits for its retry.
_MARGIN = 10 * MINUTE
_PAGE_OF_MINUTES = 7 * DAY
# Yahoo publishes no rate limit, and yfinance keeps to none.
_SECONDS_APART = 0.25
_SYMBOL = re.compile(r"[A-Za-z0-9^][A-Za-z0-9.=&_-]*")
_EXAMPLES = "write it as Yahoo does: SPY, BRK-B, 7203.T, ^GSPC, EURUSD=X or ES=F"
# yfinance has one session and one configuration for the whole process.
_LOCK = threading.Lock()

# Its failures reach the user as errors, so its log need not repeat them on standard error.
logging.getLogger("yfinance").addHandler(logging.NullHandler())


class YahooProvider(PagedProvider):
    longest_closure = 5 * DAY

    def __init__(self) -> None:
        super().__init__("yahoo")
        self._yfinance = library("yfinance")
        self._next_request = 0.0

    def timeframes(self) -> Collection[Timeframe]:
        return [Timeframe.parse(each) for each in _REACH_DAYS]

    def reach(self, length: Timeframe) -> int:
        return _REACH_DAYS[str(length)] * DAY

    def fetch_own(
        self, symbol: str, length: Timeframe, start: int, end: int, progress: Progress | None
    ) -> Bars | None:
        if not _SYMBOL.fullmatch(symbol):
            raise UsageError(f'"{symbol}" is not a symbol of Yahoo; {_EXAMPLES}')
        now = now_ms()
        start = max(start, now - self.reach(length) + _MARGIN)
        step = _PAGE_OF_MINUTES if length.ms == MINUTE else self.reach(length)
        pages: list[Bars] = []
        for first in range(start, end, step):
            stop = min(first + step, end)
            # A request that ends inside a bar gets only the part of it up to then.
            request = partial(
                self._history, symbol, length, first - min(length.ms, _MARGIN // 2), stop + length.ms
            )
            with _LOCK:
                frame, meta = retried(request)
            if len(frame):
                bars = _closed_bars(frame, meta, symbol, length, now)
                pages.append(
                    bars[int(np.searchsorted(bars.time, first)) : int(np.searchsorted(bars.time, stop))]
                )
            if progress:
                progress(stop - start, end - start)
        if not any(map(len, pages)):
            return None
        return concatenated(pages, pages[0])._with(warnings=sum((page.warnings for page in pages), ()))

    def _history(self, symbol: str, length: Timeframe, start: int, end: int) -> tuple[pd.DataFrame, Any]:
        yfinance, errors = self._yfinance, self._yfinance.exceptions
        if (early_by := self._next_request - time.monotonic()) > 0:
            retrying.pause(early_by)
        self._next_request = time.monotonic() + _SECONDS_APART
        # yfinance remembers replies, failed ones too, and by default turns a failure into an empty frame.
        yfinance.data.YfData.cache_get.cache_clear()
        debug = yfinance.config.debug
        was_hiding, debug.hide_exceptions = debug.hide_exceptions, False
        try:
            ticker = yfinance.Ticker(symbol)
            span = {"start": start // SECOND or -1, "end": end // SECOND or 1}
            # Prices that are adjusted for dividends would be revised at every dividend.
            frame = ticker.history(interval=str(length), auto_adjust=False, actions=False, **span)
            return frame, ticker.get_history_metadata()
        except errors.YFRateLimitError:
            raise ProviderUnavailableError(
                "yahoo is limiting requests; try again later", is_limited=True
            ) from None
        except errors.YFTzMissingError:
            raise UsageError(f'yahoo has no market "{symbol}"; {_EXAMPLES}') from None
        except errors.YFPricesMissingError as error:
            reason = error.yahoo_reason
            if reason is None and "exchangeTimezoneName" not in ticker.get_history_metadata():
                # A span without trades still describes its market, so this reply is a failure.
                raise ProviderUnavailableError("yahoo gave a reply that holds no chart") from None
            if reason is None or reason.startswith("Data doesn't exist"):
                return pd.DataFrame(), None
            raise DataError(f"yahoo refused the request for {symbol} ({reason:.300})") from None
        except (OSError, ValueError, LookupError, TypeError, errors.YFException) as error:
            # These are a failed connection, a page that is not JSON, and JSON of another shape.
            raise ProviderUnavailableError(f"yahoo cannot be reached ({error!s:.300})") from None
        finally:
            debug.hide_exceptions = was_hiding


def _closed_bars(frame: pd.DataFrame, meta: Any, symbol: str, length: Timeframe, now: int) -> Bars:
    # Yahoo may append the latest trade as a row of its own, at that trade's second.
    frame = frame[_ms(frame.index) % MINUTE == 0] if length.ms < DAY else frame
    prices = frame[["Open", "High", "Low", "Close"]].to_numpy(np.float64)
    usable, warnings = usable_rows(prices)
    index = pd.DatetimeIndex(frame.index[usable])
    opens = _ms(index)
    closes = opens + length.ms
    if length.ms < DAY and isinstance(sessions := meta.get("tradingPeriods"), pd.DataFrame):
        # A day's last bar may be short. A day that Yahoo ends at 23:59 goes on, so a minute does not count.
        ends = np.append(np.sort(_ms(sessions["end"])), np.iinfo(np.int64).max)
        ends = ends[np.searchsorted(ends, opens, side="right")]
        closes = np.where(ends < closes - MINUTE, ends, closes)
    open, high, low, close = prices[usable].T
    bars = Bars(
        opens,
        open,
        high,
        low,
        close,
        np.nan_to_num(frame["Volume"].to_numpy(np.float64)[usable]),
        timeframe=length,
        symbol=symbol,
        warnings=warnings,
        close_time=closes,
        trading_date=None if length.ms < DAY else _ms(index.tz_localize(None).normalize()),
    )
    # Many exchanges' quotes are delayed, so a bar that has closed by the clock may still be forming here.
    last_trade = meta.get("regularMarketTime")
    final = max(now - LONGEST_DELAY, last_trade.value // 10**6 if isinstance(last_trade, pd.Timestamp) else 0)
    return bars[: int(np.searchsorted(closes, final, side="right"))]


def _ms(times: Any) -> Times:
    return np.asarray(pd.DatetimeIndex(times), dtype="datetime64[ms]").astype(np.int64)

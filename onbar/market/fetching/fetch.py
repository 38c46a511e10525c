"""A market's history by name: fetched, cached, aggregated, and checked against the span that was wanted."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError, UsageError
from onbar.market.aggregate import require_multiple
from onbar.market.bars import Bars
from onbar.market.fetching.cache import Fetched, cache_path, fetch_cached
from onbar.market.fetching.lookup import find_provider, split_market
from onbar.market.fetching.paged import LONGEST_DELAY, PagedProvider, Progress, lead, now_ms, whole_periods
from onbar.market.providers import SETTLE_MS, Provider
from onbar.market.read import shaped
from onbar.market.reading.options import Options
from onbar.market.timeframe import DAY, HOUR, MINUTE, SECOND, Timeframe, format_time

DEFAULT_TIMEFRAME = "1d"
_MOST_BARS = 5_000_000
_YEAR = 365 * DAY + 6 * HOUR


def fetch_bars(
    market: str,
    tf: str | None = None,
    *,
    last: str | None = None,
    start: int | None = None,
    end: int | None = None,
    session: str | Mapping[str, object] | None = None,
    tz: str | None = None,
    timeframe: str | None = None,
    providers: Mapping[str, Provider] | None = None,
    cache: bool | str | Path = True,
    progress: Progress | None = None,
) -> Bars:
    """The closed bars of PROVIDER:SYMBOL, such as "binance:BTC/USDT" or "yahoo:SPY".

    tf          Their length. Default: "1d".
    last        How far back from `end`, such as "30d" or "2y". Or give `start`.
    start, end  Epoch milliseconds. Default `end`: the present.
    session     The hours to keep and to aggregate by, as for `read_bars`, with `tz` as their default zone.
    timeframe   The length of the bars to fetch and aggregate, in place of the longest that fits.
    providers   A host's own, by name.
    cache       A folder for the cache, or False for none.
    progress    Is called with how much of how much is done, after each page.
    """
    options = Options(tf=tf or timeframe or DEFAULT_TIMEFRAME, session=session, tz=tz, timeframe=timeframe)
    length, now = Timeframe.parse(options.tf or DEFAULT_TIMEFRAME), now_ms()
    if last is not None and start is not None:
        raise UsageError("give last or start, not both")
    if not all(isinstance(each, int | np.integer | None) for each in (start, end)):
        raise UsageError("start and end are epoch milliseconds")
    end = now if end is None else min(int(end), now)
    start = end - (default_span(length) if last is None else span_of(last)) if start is None else int(start)
    if start >= end:
        raise UsageError(f"{market} has no bars from {format_time(start)} to {format_time(end)}")
    provider, symbol = find_provider(market, providers)
    base = _base(provider, length, options)
    if (count := (end - start) // base.ms) > _MOST_BARS:
        raise UsageError(
            f"that span has up to {count:,} bars of {base}, and the most is {_MOST_BARS:,}; "
            "give a shorter --last or a longer --tf"
        )

    def fetch(first: int, stop: int) -> Bars | None:
        return _closed(provider, symbol, base, first, stop, now, progress)

    is_joined = base != length or options.session is not None
    first, stop = (start - lead(base), min(end + length.ms + DAY, now)) if is_joined else (start, end)
    if cache:
        path = cache_path(None if cache is True else cache, split_market(market)[0], symbol, str(base))
        parts, is_offline = fetch_cached(path, fetch, first, stop)
    else:
        parts, is_offline = Fetched(fetch(first, stop))
    bars = parts = _between(parts, first, stop)
    if parts is not None and is_joined:
        periods = shaped(parts, replace(options, tick_size=parts.tick_size))
        known_until = int(parts.close_time[-1]) if is_offline else min(stop, now - LONGEST_DELAY)
        # A period that opens before the provider's oldest bar would lack its first part.
        is_cut = parts.time[0] - start > _slack(provider, base, start, now)
        whole_from = int(parts.time[0]) - (lead(base) if base.ms >= DAY else 0) if is_cut else start
        bars = _between(whole_periods(periods, parts, max(start, whole_from), known_until), start, end)
    if bars is None or parts is None:
        raise DataError(
            f"{market} has no closed {length} bar from {format_time(start)} to {format_time(end)}"
            + (_reach(provider, base, start, now) or "; give a longer --last")
        )
    shortfalls = _shortfalls(provider, parts, start, None if is_offline else end, now)
    warnings = [Notice(each.code, f"{market}: {each.message}") for each in (*bars.warnings, *shortfalls)]
    return bars._with(symbol=symbol, warnings=tuple(warnings))


def span_of(last: str) -> int:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,5})(m|h|d|w|mo|y)", str(last))):
        raise UsageError(f'--last is a whole number and m, h, d, w, mo or y, such as 30d, not "{last!s:.40}"')
    units = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "mo": _YEAR // 12, "y": _YEAR}
    return min(int(found[1]) * units[found[2]], 100 * _YEAR)


def default_span(timeframe: str | Timeframe | None) -> int:
    """Some thousands of bars, and within Yahoo's reach for its own timeframes."""
    length = Timeframe.parse(timeframe or DEFAULT_TIMEFRAME)
    spans = ((MINUTE - SECOND, 2 * HOUR), (MINUTE, 7 * DAY), (DAY - SECOND, 30 * DAY))
    if length.ms < DAY and length.ms % HOUR == 0:
        return _YEAR
    return next((span for longest, span in spans if length.ms <= longest), 10 * _YEAR)


def _base(provider: Provider, length: Timeframe, options: Options) -> Timeframe:
    """The timeframe to fetch."""
    if (own := options.own_timeframe) is not None:
        require_multiple(length, own)
        length = own
    elif options.session is not None:
        # Sessions open and close on the quarter hour, which longer bars would straddle.
        length = Timeframe(math.gcd(length.ms, 15 * MINUTE) // SECOND, "s")
    return provider.base_of(length) if isinstance(provider, PagedProvider) else length


def _closed(
    provider: Provider,
    symbol: str,
    base: Timeframe,
    start: int,
    end: int,
    now: int,
    progress: Progress | None,
) -> Bars | None:
    if isinstance(provider, PagedProvider):
        bars = provider.fetch_own(symbol, base, start, end, progress)
    else:
        bars = provider.fetch(symbol, str(base), start, end)
    if bars is None:
        return None
    if Timeframe.parse(bars.timeframe) != base:
        raise DataError(f"The provider gave {bars.timeframe} bars of {symbol}, but {base} was asked for")
    return _between(bars[: int(np.searchsorted(bars.close_time, now - SETTLE_MS, side="right"))], start, end)


def _between(bars: Bars | None, start: int, end: int) -> Bars | None:
    if bars is None:
        return None
    first, stop = map(int, np.searchsorted(bars.time, [start, end]))
    return bars[first:stop] if first < stop else None


def _reach(provider: Provider, base: Timeframe, start: int, now: int) -> str:
    """The end of a message, where the span starts before the oldest bars that the provider keeps."""
    reach = provider.reach(base) if isinstance(provider, PagedProvider) else None
    if reach is None or start >= now - reach - HOUR:
        return ""
    return f"; it keeps {base} bars for {reach // DAY:,} days, and longer bars for longer"


def _closure(provider: Provider) -> int:
    """For how long a market may ordinarily have no bar. A host's provider may have weekends."""
    return provider.longest_closure if isinstance(provider, PagedProvider) else 5 * DAY


def _slack(provider: Provider, base: Timeframe, start: int, now: int) -> int:
    """How long after `start` the first bar may open with nothing missing."""
    return 2 * base.ms + (0 if _reach(provider, base, start, now) else _closure(provider))


def _shortfalls(provider: Provider, bars: Bars, start: int, end: int | None, now: int) -> Iterator[Notice]:
    base = Timeframe.parse(bars.timeframe)
    if bars.time[0] - start > _slack(provider, base, start, now):
        message = f"its {base} bars start at {format_time(bars.time[0])}, not at {format_time(start)}"
        yield Notice("span_shortened", message + _reach(provider, base, start, now))
    if end is not None and end - bars.close_time[-1] > 2 * base.ms + _closure(provider) + MINUTE:
        message = f"its {base} bars end at {format_time(bars.close_time[-1])}, not at {format_time(end)}"
        yield Notice("span_shortened", message)
    if not _closure(provider) and (missing := (bars.time[1:] - bars.close_time[:-1]) // base.ms).any():
        since = format_time(bars.close_time[np.flatnonzero(missing)[0]])
        message = f"{missing.sum():,} of its {base} bars are missing, the first at {since}"
        yield Notice("bars_missing", f"{message}; the exchange was down, or nothing traded")

"""The real clients of ccxt and yfinance, against the stand-ins."""

import numpy as np
import pandas as pd
import pytest

from onbar import Bars, DataError, UsageError
from onbar.market.fetching import ProviderUnavailableError, fetch_bars, find_provider
from onbar.market.providers import closed_bars
from tests.market import stand_ins
from tests.market.stand_ins import DAY, HOUR, MINUTE, ms, price

services = stand_ins.services
BTC = "binance:BTC/USDT"
LIMITED = (429, {}, {"code": -1003, "msg": "Too many requests"})


def codes(bars):
    return [warning.code for warning in bars.warnings]


def every(step, first, last):
    return list(range(ms(first), ms(last) + 1, step))


def waits(services):
    """The pauses before retries. Shorter ones space Yahoo's requests."""
    return [each for each in services.pauses if each >= 1]


def assert_true_prices(bars, factor=1):
    assert bars.close.tolist() == [(price(time) + 1) * factor for time in bars.time.tolist()]
    assert (bars.high - bars.low == 3 * factor).all()


@pytest.mark.parametrize(("market", "pages"), [(BTC, 2), ("coinbaseexchange:BTC/USD", 4)])
@pytest.mark.parametrize("repeats", [False, True])
def test_pages_join_and_the_forming_bar_is_left_out(services, market, pages, repeats):
    services.repeats, told = repeats, []
    bars = fetch_bars(market, "5m", last="4d", progress=lambda done, total: told.append(done / total))
    assert bars.time.tolist() == every(5 * MINUTE, "2024-03-09T15:05", "2024-03-13T14:55")
    assert_true_prices(bars)
    assert (bars.tick_size, bars.symbol, codes(bars)) == (0.01, market.partition(":")[2], [])
    assert (len(services.requests), len(told), told[-1]) == (pages, pages, 1)


def test_requests_keep_to_the_exchanges_rate_limit(services):
    find_provider("kraken:BTC/USD")[0]._exchange.milliseconds = lambda: services.now
    fetch_bars("kraken:BTC/USD", "5m", last="1h")
    # Its currencies, its markets and its bars take three requests.
    assert len(services.throttles) == 2
    assert min(services.throttles) >= 1


@pytest.mark.parametrize("market", [BTC, "coinbaseexchange:BTC/USD"])
def test_a_hole_longer_than_a_page_is_crossed_and_reported(services, market):
    services.holes = [(ms("2024-03-10"), ms("2024-03-13"))]
    bars = fetch_bars(market, "5m", last="4d")
    before = every(5 * MINUTE, "2024-03-09T15:05", "2024-03-09T23:55")
    assert bars.time.tolist() == before + every(5 * MINUTE, "2024-03-13", "2024-03-13T14:55")
    assert "864 of its 5m bars are missing, the first at 2024-03-10T00:00:00Z" in bars.warnings[0].message


def test_a_bar_without_prices_is_left_out(services):
    services.blank = {ms("2024-03-13T14:30")}
    bars = fetch_bars(BTC, "5m", last="1h")
    assert (len(bars), codes(bars)) == (10, ["rows_dropped", "bars_missing"])


@pytest.mark.parametrize("market", [BTC, "yahoo:SPY"])
def test_a_bar_that_has_closed_only_by_the_hosts_clock_is_left_out(services, market):
    services.behind = 15 * MINUTE
    bars = fetch_bars(market, "5m", last="1h")
    assert bars.time[-1] == ms("2024-03-13T14:40")
    assert_true_prices(bars)


def test_an_exchange_that_keeps_few_bars_says_where_they_start(services):
    bars = fetch_bars("kraken:BTC/USD", "5m", last="4d")
    assert (len(bars), codes(bars)) == (719, ["span_shortened"])
    assert "start at 2024-03-11T03:05:00Z, not at 2024-03-09T15:02:30Z" in bars.warnings[0].message


def test_a_market_that_has_stopped_says_where_it_ends(services):
    services.holes = [(ms("2024-03-13"), ms("2025-01-01"))]
    assert "end at 2024-03-13T00:00:00Z" in fetch_bars(BTC, "1h", last="2d").warnings[0].message
    with pytest.raises(DataError, match="has no closed 5m bar from 2024-03-13T14:02:30Z"):
        fetch_bars(BTC, "5m", last="1h")


def test_a_rate_limit_is_waited_out(services):
    services.failures = [None, LIMITED, (429, {"Retry-After": "30"}, ""), LIMITED]
    assert len(fetch_bars(BTC, "5m", last="4d")) == 4 * 288 - 1
    assert services.pauses == [1, 30, 4]


def test_a_ban_is_not_waited_out(services):
    services.failures = [(418, {"Retry-After": "3600"}, "")]
    with pytest.raises(ProviderUnavailableError, match="try again in 3,600 seconds"):
        fetch_bars(BTC, "5m", last="1h")
    assert len(services.requests) == 1


def test_a_refusal_is_quoted_and_not_repeated(services):
    services.failures = [(400, {}, {"message": "Start is too old"})]
    with pytest.raises(DataError, match=r"Start is too old.*shorter --last"):
        fetch_bars("coinbaseexchange:BTC/USD", "5m", last="1h")
    assert len(services.requests) == 1


@pytest.mark.parametrize(
    "failure",
    [
        (429, {}, "Too Many Requests"),
        (502, {}, "<html>Will be right back</html>"),
        (500, {}, "<html>Error</html>"),
        (401, {}, {"finance": {"result": None}}),
    ],
)
def test_a_failure_of_yahoo_is_retried_and_never_read_as_a_hole(services, failure):
    # yfinance itself asks a second time, with a new crumb.
    services.failures = [None, *[failure] * 4]
    bars = fetch_bars("yahoo:SPY", "1m", last="8d")
    # A Tuesday from 10:03, five whole days, and a Wednesday to 11:02.
    assert (len(bars), waits(services)) == (357 + 5 * 390 + 92, [1, 2])
    assert_true_prices(bars)
    assert "fc.yahoo.com" in services.hosts


def test_yahoo_is_asked_only_for_what_it_keeps(services):
    services.repeats = True
    bars = fetch_bars("yahoo:SPY", "15m", last="1y")
    assert (bars.time[0], bars.time[-1]) == (ms("2024-01-15T14:30"), ms("2024-03-13T14:45"))
    assert codes(bars) == ["span_shortened"]
    assert "keeps 15m bars for 60 days" in bars.warnings[0].message
    assert codes(fetch_bars("yahoo:SPY", "15m", last="60d")) == []
    with pytest.raises(DataError, match="keeps 5m bars for 60 days"):
        fetch_bars("yahoo:SPY", "5m", start=ms("2023-01-01"), end=ms("2023-02-01"))


def test_pages_before_a_listing_and_a_weekend_are_empty(services):
    services.listed = ms("2024-03-12")
    assert len(fetch_bars("yahoo:SPY", "1m", last="20d")) == 390 + 92
    services.listed = 0
    assert find_provider("yahoo:SPY")[0].fetch("SPY", "5m", ms("2024-03-09"), ms("2024-03-10")) is None


def test_a_days_short_last_bar_closes_with_the_market(services):
    services.now = ms("2024-03-12T20:00:10")
    bars = fetch_bars("yahoo:SPY", "1h", last="12h")
    assert bars.time.tolist() == every(HOUR, "2024-03-12T13:30", "2024-03-12T19:30")
    assert bars.close_time[-1] == ms("2024-03-12T20:00")
    assert_true_prices(bars)


@pytest.mark.parametrize(
    ("market", "dates"),
    [("yahoo:SPY", [7, 8, 11, 12]), ("yahoo:7203.T", [8, 11, 12]), (BTC, [7, 8, 9, 10, 11, 12])],
)
def test_daily_bars_have_their_trading_dates(services, market, dates):
    for _ in ("fetched", "cached"):
        bars = fetch_bars(market, last="7d")
        assert bars.trading_date.tolist() == [ms(f"2024-03-{day:02}") for day in dates]
        # The close is not the one that is adjusted for dividends.
        assert (bars.close == bars.open + 1).all()


@pytest.mark.parametrize(
    ("market", "tf", "last", "opens", "volume"),
    [
        (BTC, "10m", "1h", every(10 * MINUTE, "2024-03-13T14:10", "2024-03-13T14:50"), 20),
        (BTC, "1w", "3w", [ms("2024-02-26"), ms("2024-03-04")], 70),
        ("yahoo:7203.T", "1w", "3w", [ms("2024-02-26"), ms("2024-03-04")], 50),
        ("yahoo:SPY", "1mo", "2mo", [ms("2024-02-01")], 210),
    ],
)
def test_other_timeframes_are_made_of_whole_periods(services, market, tf, last, opens, volume):
    services.now += 5 * MINUTE
    provider, symbol = find_provider(market)
    for bars in (fetch_bars(market, tf, last=last), closed_bars(provider, symbol, tf, since=opens[0] - 1)):
        assert (bars.time.tolist(), set(bars.volume), codes(bars)) == (opens, {volume}, [])


def test_a_session_is_made_of_finer_bars(services):
    bars = fetch_bars(BTC, "1d", last="3d", session="09:30-16:00 America/New_York Mon-Fri")
    assert bars.time.tolist() == [ms("2024-03-11T13:30"), ms("2024-03-12T13:30")]
    assert bars.volume.tolist() == [260, 260]


@pytest.mark.parametrize("market", [BTC, "yahoo:SPY"])
def test_a_second_call_fetches_only_new_bars(services, market):
    fetch_bars(market, "5m", last="8d")
    services.now += HOUR
    services.requests.clear()
    bars = fetch_bars(market, "5m", last="8d")
    [request] = services.requests
    assert int(request.get("startTime") or request["period1"] + "000") >= ms("2024-03-13T14:00")
    pd.testing.assert_frame_equal(
        bars.to_frame(), fetch_bars(market, "5m", last="8d", cache=False).to_frame()
    )
    assert (bars.time[-1], codes(bars)) == (ms("2024-03-13T15:55"), [])


def test_a_longer_span_fetches_only_older_bars_and_one_inside_fetches_none(services):
    fetch_bars(BTC, "5m", last="3d")
    services.requests.clear()
    bars = fetch_bars(BTC, "5m", last="6d")
    assert bars.time.tolist() == every(5 * MINUTE, "2024-03-07T15:05", "2024-03-13T14:55")
    assert len(services.requests) == 2
    assert len(fetch_bars(BTC, "5m", start=ms("2024-03-08"), end=ms("2024-03-09"))) == 288
    assert len(services.requests) == 2


@pytest.mark.parametrize("market", [BTC, "yahoo:SPY"])
def test_offline_the_cache_serves_with_a_warning(services, market):
    fetch_bars(market, "5m", last="2d")
    services.is_down, services.now = True, services.now + 3 * HOUR
    bars = fetch_bars(market, "5m", last="2d")
    assert (codes(bars), waits(services)) == (["provider_offline"], [1, 2])
    assert "end at 2024-03-13T15:00:00Z" in bars.warnings[0].message
    # The period from 14:35 lacks its last two bars.
    assert fetch_bars(market, "35m", last="2d").close_time[-1] == ms("2024-03-13T14:35")
    with pytest.raises(ProviderUnavailableError, match="cannot be reached"):
        fetch_bars(market, "1h")


@pytest.mark.parametrize("end", [None, ms("2024-03-12")])
def test_a_split_replaces_every_cached_bar(services, end):
    fetch_bars("yahoo:SPY", "1h", last="5d")
    services.factor, services.now = 0.25, services.now + DAY
    bars = fetch_bars("yahoo:SPY", "1h", last="20d", end=end)
    assert codes(bars) == ["bars_revised"]
    assert_true_prices(bars, 0.25)
    again = fetch_bars("yahoo:SPY", "1h", last="20d")
    assert codes(again) == []
    assert_true_prices(again, 0.25)


def test_one_revised_or_late_bar_is_noticed(services):
    late, time = ms("2024-03-13T14:30"), ms("2024-03-13T14:50")
    services.holes = [(late, late + 1)]
    fetch_bars(BTC, "5m", last="1d")
    services.holes = []
    assert "14:30:00Z was added or removed" in fetch_bars(BTC, "5m", last="1d").warnings[0].message
    services.revised = {time: price(time)}
    bars = fetch_bars(BTC, "5m", last="1d")
    assert f"was {price(time) + 1:g}, and is {price(time):g}" in bars.warnings[0].message
    assert (len(bars), bars.close[-2]) == (287, price(time))


def test_cached_bars_that_cannot_be_compared_are_not_joined(services):
    fetch_bars("yahoo:SPY", "15m", last="5d")
    services.factor, services.now = 0.5, services.now + 70 * DAY
    assert_true_prices(fetch_bars("yahoo:SPY", "15m", last="80d"), 0.5)


def test_a_damaged_or_unwritable_cache_loses_no_bars(services, tmp_path):
    fetch_bars(BTC, "5m", last="1h")
    [file] = (tmp_path / "cache" / "binance").iterdir()
    file.write_bytes(file.read_bytes()[:200])
    assert len(fetch_bars(BTC, "5m", last="1h")) == len(pd.read_parquet(file)) == 11
    bars = fetch_bars(BTC, "5m", last="1h", cache=file)
    assert (len(bars), codes(bars)) == (11, ["cache_unwritable"])


def test_a_hosts_provider_is_cached_and_cut_to_closed_bars(services):
    class Own:
        def fetch(self, symbol, timeframe, start, end):
            ones = np.ones(5)
            return Bars(
                every(HOUR, "2024-03-13T11:00", "2024-03-13T15:00"), ones, ones, ones, ones, timeframe="1h"
            )

    for _ in ("fetched", "cached"):
        bars = fetch_bars("own:X", "1h", last="4h", providers={"own": Own()})
        assert (bars.symbol, bars.time.tolist()) == ("X", every(HOUR, "2024-03-13T12:00", "2024-03-13T14:00"))


@pytest.mark.parametrize(
    ("market", "options", "message"),
    [
        ("SPY", {}, "PROVIDER:SYMBOL"),
        ("binanse:BTC/USDT", {}, 'did you mean "binance"'),
        ("binance:btc-usdt", {}, 'did you mean "BTC/USDT"'),
        ("yahoo:NOSUCH", {}, 'yahoo has no market "NOSUCH"'),
        ("yahoo:SPY/../x?y", {}, "is not a symbol of Yahoo"),
        ("yahoo:SPY", {"tf": "30s"}, "yahoo has no 30s bars"),
        (BTC, {"last": "month"}, "such as 30d"),
        (BTC, {"tf": "1s", "last": "1y"}, "shorter --last"),
        (BTC, {"start": "2024-01-01"}, "epoch milliseconds"),
    ],
)
def test_mistakes_name_their_repair(services, market, options, message):
    with pytest.raises(UsageError, match=message):
        fetch_bars(market, **options)
    assert not services.requests

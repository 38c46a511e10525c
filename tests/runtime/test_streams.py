"""What a stream refuses, warns of, and stops for."""

import pytest

import onbar
from tests.runtime.support import NEW_YORK, bars_at, codes, define, minutes, ms

COUNT = define("ctx.accum.bars = ctx.barIndex + 1;")


def at(timeframe, *times, symbol=""):
    bars = bars_at([ms(time, NEW_YORK) for time in times], timeframe)
    bars.symbol = symbol
    return bars


@pytest.mark.parametrize(
    ("timeframe", "times", "following"),
    [
        ("15m", ["2024-03-04 09:30", "2024-03-04 09:30:05"], "2024-03-04 09:45"),
        ("15m", ["2024-03-04 09:30", "2024-03-04 09:40"], "2024-03-04 09:45"),
        ("1h", ["2024-03-04 10:00", "2024-03-04 11:00", "2024-03-04 11:30"], "2024-03-04 12:00"),
        ("1d", ["2024-03-04", "2024-03-04 09:30"], "2024-03-05"),
        ("1w", ["2024-03-04", "2024-03-08"], "2024-03-11"),
        ("1mo", ["2024-03-01", "2024-03-15"], "2024-04-01"),
    ],
)
def test_an_overlapping_bar_is_refused_and_the_stream_goes_on(runtime, timeframe, times, following):
    with runtime.stream(COUNT, timeframe) as live:
        with pytest.raises(onbar.DataError, match="overlaps"):
            live.push(at(timeframe, *times))
        live.push(at(timeframe, *times[:-1]))
        with pytest.raises(onbar.DataError, match="overlaps"):
            live.push(at(timeframe, times[-1]))
        assert live.push(at(timeframe, following)).accum == {"bars": len(times)}


@pytest.mark.parametrize(
    ("timeframe", "times"),
    [
        ("1h", ["2024-03-04 15:00", "2024-03-05 09:30", "2024-03-05 10:00", "2024-03-05 11:00"]),
        ("4h", ["2024-03-09 20:00", "2024-03-10 00:00", "2024-03-10 04:00"]),
        ("1d", ["2024-03-09", "2024-03-10", "2024-03-11"]),
        ("1w", ["2024-01-08", "2024-01-16", "2024-01-22"]),
        ("1mo", ["2024-01-02", "2024-02-01", "2024-03-01"]),
    ],
    ids=["a first half hour", "clocks forward", "a day of 23 hours", "a holiday Monday", "New Year's Day"],
)
def test_a_bar_that_is_really_short_is_no_overlap(runtime, timeframe, times):
    with runtime.stream(COUNT, timeframe) as live:
        results = [live.push(at(timeframe, time)) for time in times]
    assert results[-1].accum == {"bars": len(times)}
    assert not any("long_gap" in codes(result) for result in results)


def test_a_bar_of_another_symbol_is_refused(runtime):
    with runtime.stream(COUNT, "1d", symbol="AAPL") as live:
        assert "symbol_differs" not in codes(live.push(at("1d", "2024-03-04", symbol="aapl_1d")))
        with pytest.raises(onbar.DataError, match=r'"AAPL".*"MSFT"'):
            live.push(at("1d", "2024-03-05", symbol="MSFT"))
        live.push(at("1d", "2024-03-05", symbol="AAPL"))
        assert live.push(at("1d", "2024-03-06")).accum == {"bars": 3}
    with runtime.stream(COUNT, "1d", symbol="AAPL") as live:
        assert "symbol_differs" in codes(live.push(at("1d", "2024-03-04", symbol="MSFT")))


def test_a_long_gap_is_warned_of_once_and_a_long_weekend_is_not(runtime):
    times = ["2024-03-28 15:45", "2024-04-02 09:30", "2026-04-02 09:45", "2026-04-02 10:00"]
    with runtime.stream(COUNT, "15m") as live:
        results = [live.push(at("15m", time)) for time in times]
    assert ["long_gap" in codes(result) for result in results] == [False, False, True, False]
    assert "730 days" in results[2].warnings[0].message


def test_a_stream_stops_for_a_high_rate_of_failed_bars_and_not_for_their_number(runtime):
    flaky = define('if (ctx.barIndex % 100 === 0 || ctx.barIndex >= 30_000) throw "at " + ctx.barIndex;')
    bars = minutes(31_000)
    with runtime.stream(flaky, "1m") as live:
        first, second = live.push(bars[:30_000]), live.push(bars[30_000:])
    assert (first.bars, "stopped_early" in codes(first)) == (30_000, False)
    # Nine of the rare failures are within 1,000 bars of the 91st in a row.
    assert (second.bars, "stopped_early" in codes(second)) == (91, True)
    assert runtime.run(flaky, bars).bars == 30_091

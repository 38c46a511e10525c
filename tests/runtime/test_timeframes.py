import numpy as np
import pytest
import talib

from onbar.market.presets import random_bars
from tests.runtime.support import NEW_YORK, REGULAR_HOURS, bars_at, codes, define, ms, observe, times

SESSION = f"session: {{ {REGULAR_HOURS} }}"
EXCHANGE = f'session: {{ {REGULAR_HOURS}, calendar: "XNYS" }}'


def closes(runtime, options, bars):
    """Each closed period, by the opening time of the bar that closed it."""
    found = observe(
        runtime, "h.closedThisBar ? h : null", bars, f"const h = timeframes.use({{ {options} }});"
    )
    return {int(time): period for time, period in zip(bars.time, found, strict=True) if period}


def test_an_hour_closes_on_its_last_bar(runtime):
    found = closes(runtime, 'tf: "1h"', bars_at(times("2024-01-08 11:00", "2024-01-08 12:30", "5min"), "5m"))
    assert list(found) == [ms("2024-01-08 11:55")]
    hour = found[ms("2024-01-08 11:55")]
    assert (hour["time"], hour["closeTime"], hour["closedLate"]) == (
        ms("2024-01-08 11:00"),
        ms("2024-01-08 12:00"),
        False,
    )
    assert [hour[name] for name in ("open", "high", "low", "close", "volume")] == [
        99.75,
        111.5,
        99.5,
        111,
        12,
    ]


@pytest.mark.parametrize("tf", ["7m", "1m"])
def test_a_timeframe_that_is_no_multiple_fails_before_the_first_bar(runtime, tf):
    result = runtime.run(define("", f'timeframes.use({{ tf: "{tf}" }});'), random_bars(20, "5m"))
    (failure,) = result.failures
    assert (result.status, result.bars, failure.line) == ("failed", 0, 2)
    assert f'"{tf}"' in failure.message
    assert '"5m"' in failure.message


@pytest.mark.parametrize(
    ("tf", "rule"), [("6h", "6h"), ("1d", "1D"), ("1w", "W-MON"), ("1mo", "MS"), ("3mo", "QS")]
)
def test_periods_equal_pandas(runtime, tf, rule):
    bars = bars_at(times("2023-11-15 05:00", "2024-04-10 02:00", "1h"), "1h")
    how = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}
    expected = bars.to_frame().resample(rule, closed="left", label="left").agg(how)[:-1]
    found = closes(runtime, f'tf: "{tf}"', bars)
    assert [period["time"] for period in found.values()] == [
        time.timestamp() * 1000 for time in expected.index
    ]
    assert [{name: period[name] for name in how} for period in found.values()] == expected.to_dict("records")
    assert all(period["closeTime"] == time + 3_600_000 for time, period in found.items())


def test_session_hours_count_from_the_open(runtime):
    bars = bars_at(times("2024-01-08 08:00", "2024-01-08 18:00", "30min", NEW_YORK), "30m")
    found = closes(runtime, f'tf: "1h", {SESSION}', bars)
    assert list(found) == [
        *times("2024-01-08 10:00", "2024-01-08 15:00", "1h", NEW_YORK),
        ms("2024-01-08 15:30", NEW_YORK),
    ]
    assert [period["volume"] for period in found.values()] == [2] * 6 + [1]


def test_a_period_whose_last_bar_is_missing_closes_late(runtime):
    monday = times("2024-01-08 09:30", "2024-01-08 14:57", "1min", NEW_YORK)
    bars = bars_at(monday + times("2024-01-09 09:30", "2024-01-09 09:40", "1min", NEW_YORK), "1m")
    ((time, day),) = closes(runtime, f'tf: "1d", {SESSION}', bars).items()
    assert (time, day["closedLate"]) == (ms("2024-01-09 09:30", NEW_YORK), True)
    assert (day["close"], day["high"]) == (bars.close[len(monday) - 1], bars.high[len(monday) - 1])
    assert day["prior"]["close"] == day["close"]


@pytest.mark.parametrize(
    ("start", "end", "last"),
    [("2024-03-25", "2024-03-31", "2024-03-28 15:30"), ("2024-11-25", "2024-12-01", "2024-11-29 12:30")],
)
def test_a_week_closes_at_its_last_windows_close(runtime, start, end, last):
    found = closes(runtime, f'tf: "1w", {EXCHANGE}', bars_at(times(start, end, "30min", NEW_YORK), "30m"))
    assert [(time, week["closedLate"]) for time, week in found.items()] == [(ms(last, NEW_YORK), False)]


def test_weeks_of_daily_bars(runtime):
    bars = bars_at(times("2024-01-08", "2024-01-31", "B"), "1d")
    assert list(closes(runtime, f'tf: "1w", {EXCHANGE}', bars)) == times("2024-01-12", "2024-01-26", "7D")
    assert list(closes(runtime, 'tf: "1w"', bars)) == times("2024-01-15", "2024-01-29", "7D")
    result = runtime.run(define("", 'timeframes.use({ tf: "1w" });'), bars)
    assert codes(result)[0] == "timeframe_closes_late"
    assert "session" in result.warnings[0].message


def test_two_periods_can_close_on_one_bar(runtime):
    top = """timeframes.use({ tf: "1h",
      onBar: (h) => (h.accum.calls ??= []).push([h.close, h.closedLate, h.prior.close]) });"""
    result = runtime.run(define("", top), bars_at([ms("2024-01-08 10:00"), ms("2024-01-08 13:30")], "30m"))
    assert result.accum["calls"] == [[100, True, 100], [101, False, 100]]


def test_prior_never_holds_this_bar(runtime):
    bars = bars_at(times("2024-01-08", "2024-01-08 02:00", "30min"), "30m")
    found = observe(
        runtime, "[h.close, h.prior.close, h.bar(1).close]", bars, 'const h = timeframes.use({ tf: "1h" });'
    )
    assert found == [[None] * 3, [101, None, None], [101, 101, None], [103, 101, 101], [103, 103, 101]]


def test_ta_counts_closed_periods(runtime):
    bars = random_bars(9000, "5m")
    top = 'const h = timeframes.use({ tf: "15m" });'
    found = observe(runtime, "h.closedThisBar ? [h.close, h.ta.ema(9)] : null", bars, top, "lookbackBars: 10")
    close, average = np.array([each for each in found if each], dtype=float).T
    assert len(close) > 2990
    np.testing.assert_allclose(average, talib.EMA(close.copy(), 9), rtol=1e-9)


def test_order_within_a_bar(runtime):
    top = """
      timeframes.use({ tf: "2h", onBar: (h) => h.log("2h") });
      timeframes.use({ tf: "1h", onBar: (h) => h.log("1h") });
      const invalidateWhen = (ctx) => { ctx.log("test"); return false; };
      outputs.declare({ id: "level", kind: "hline", mode: "invalidateOnCustomFunction", invalidateWhen });"""
    body = 'ctx.log("bar"); ctx.outputs.hline("level", { key: "a", price: 1 });'
    result = runtime.run(define(body, top), bars_at(times("2024-01-08", "2024-01-08 01:00", "1h"), "1h"))
    assert [log.message for log in result.logs] == ["1h", "bar", "1h", "2h", "test", "bar"]


@pytest.mark.parametrize("effect", ['kept.emit("e", { label: "x" })', 'kept.outputs.line("l", 1)'])
def test_a_handler_may_not_emit_or_draw(runtime, effect):
    top = 'let kept; events.declare({ id: "e" }); outputs.declare({ id: "l", kind: "line" });\n'
    top += f'timeframes.use({{ tf: "1h", onBar() {{ {effect}; }} }});'
    result = runtime.run(
        define("kept = ctx;", top), bars_at(times("2024-01-08", "2024-01-08 01:00", "30min"), "30m")
    )
    (failure,) = result.failures
    assert (failure.line, failure.bar_index, result.events) == (3, 1, [])
    assert "timeframe handler" in failure.message


@pytest.mark.parametrize(("tz", "hour"), [("UTC", 0), (NEW_YORK, 0), (NEW_YORK, 9.5), ("Asia/Tokyo", 0)])
def test_a_month_of_daily_bars_holds_their_own_dates(runtime, tz, hour):
    opening_times = [time + round(hour * 3_600_000) for time in times("2024-01-01", "2024-03-05", "B", tz)]
    found = closes(runtime, 'tf: "1mo"', bars_at(opening_times, "1d"))
    assert [(opening_times.index(time), month["volume"]) for time, month in found.items()] == [
        (22, 23),
        (43, 21),
    ]


def test_handles_of_one_timeframe_count_once(runtime):
    top = 'for (let n = 0; n < 17; n++) timeframes.use({ tf: "2h" });'
    assert runtime.run(define("", top), random_bars(3, "5m")).status == "ok"

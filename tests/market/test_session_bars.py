"""Aggregation by a session."""

import pandas as pd
import pytest

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import NEW_YORK, bars_at, codes, ms, observe, times

SHANGHAI = "Asia/Shanghai"
FX = f"17:00-17:00 {NEW_YORK} Mon-Fri"
FUTURES = {
    "open": "21:00",
    "close": "15:00",
    "tz": SHANGHAI,
    "days": [1, 2, 3, 4, 5],
    "opensOn": "previousTradingDay",
    "breaks": [{"from": "11:30", "to": "13:30"}, {"from": "02:30", "to": "09:00"}],
}
NYSE = {"open": "09:30", "close": "16:00", "tz": NEW_YORK, "calendar": "XNYS"}


def read(opening_times, timeframe, **options):
    return onbar.Bars.from_frame(bars_at(opening_times, timeframe).to_frame(), timeframe=timeframe, **options)


def dates(bars):
    return [str(each) for each in bars.trading_date.astype("datetime64[ms]").astype("datetime64[D]")]


def test_fx_has_no_sunday_stub():
    week = times("2024-03-10 17:00", "2024-03-15 16:00", "1h", NEW_YORK)
    assert len(read(week, "1h", tf="1d")) == 6
    days = read(week, "1h", tf="1d", session=FX)
    assert dates(days) == [f"2024-03-{day}" for day in range(11, 16)]
    assert (days.volume.tolist(), days.warnings) == ([24] * 5, ())
    assert (days.time[0], days.close_time[-1]) == (week[0], ms("2024-03-15 17:00", NEW_YORK))


def test_a_brokers_clock_with_a_session():
    # New York's clocks change on 10 March, and the broker's midnight stays 17:00 there.
    clock = [pd.date_range(f"2024-03-{day}", periods=24, freq="h") for day in ("08", "11")]
    frame = pd.DataFrame(1.0, clock[0].append(clock[1]), ["open", "high", "low", "close", "volume"])
    days = onbar.Bars.from_frame(frame, tz=f"{NEW_YORK}+7", tf="1d", session=FX)
    assert (dates(days), days.volume.tolist()) == (["2024-03-08", "2024-03-11"], [24, 24])
    assert days.time.tolist() == [ms(f"2024-03-{day} 17:00", NEW_YORK) for day in ("07", "10")]
    with pytest.raises(onbar.UsageError, match="names no zone"):
        onbar.Bars.from_frame(frame, tz=f"{NEW_YORK}+7", tf="1d", session="00:00-24:00")


def test_stock_hours_start_at_the_open_and_the_last_is_short():
    hours = read(
        times("2024-03-11 08:00", "2024-03-11 17:00", "30min", NEW_YORK), "30m", tf="1h", session="XNYS"
    )
    assert hours.time.tolist() == times("2024-03-11 09:30", "2024-03-11 15:30", "1h", NEW_YORK)
    assert hours.close_time[-1] == ms("2024-03-11 16:00", NEW_YORK)
    assert (hours.open[0], hours.close[0], hours.volume.tolist()) == (102.75, 104, [2] * 6 + [1])


def test_an_exchange_code_brings_its_lunch_break():
    day = times("2024-03-04 09:30", "2024-03-04 14:30", "30min", SHANGHAI)
    assert read(day, "30m", tf="1h", session="XSHG").close.tolist() == [101, 103, 108, 110]


def test_a_session_alone_keeps_its_hours_in_the_zone_of_tz():
    day = times("2024-03-11 09:00", "2024-03-11 11:00", "30min", NEW_YORK)
    assert read(day, "30m", session="9:30-10:30", tz=NEW_YORK).time.tolist() == day[1:3]


def test_daily_bars_are_grouped_by_their_dates():
    frame = pd.DataFrame(
        dict.fromkeys(("open", "high", "low", "close", "volume"), 1.0),
        pd.bdate_range("2024-03-25", "2024-04-05"),
    )
    weeks = onbar.Bars.from_frame(frame, tf="1w", session="XNYS", tz="Pacific/Auckland")
    assert (dates(weeks), weeks.volume.tolist()) == (["2024-03-25", "2024-04-01"], [4, 5])
    assert "drops 1 traded bar at 2024-03-29" in weeks.warnings[0].message


@pytest.mark.parametrize("session", [FUTURES, NYSE], ids=["futures", "nyse"])
@pytest.mark.parametrize("tf", ["90m", "4h", "1d", "3d", "1w"])
def test_bars_equal_a_timeframe_with_that_session(runtime, session, tf):
    bars = random_bars(1200, "30m", seed=3)
    top = f"const h = timeframes.use({ {'tf': tf, 'session': session} });"
    row = "h.closedThisBar ? [h.time, h.closeTime, h.open, h.high, h.low, h.close] : null"
    closed = [each for each in observe(runtime, row, bars, top) if each]
    made = onbar.Bars.from_frame(bars.to_frame(), tf=tf, session=session)
    rows = zip(made.time, made.close_time, made.open, made.high, made.low, made.close, strict=True)
    assert len(closed) >= max(len(made) - 1, 3)
    assert [list(each) for each in rows][: len(closed)] == closed


def test_a_lost_night_names_the_repair():
    night = [ms(f"2024-03-{each}", SHANGHAI) for each in ("08 14:00", "08 21:00", "11 14:00")]
    lost = read(night, "1h", tf="1d", session="21:00-15:00 XSHG")
    assert codes(lost) == ["night_dropped"]
    assert "add previousTradingDay" in lost.warnings[0].message
    kept = read(night, "1h", tf="1d", session="21:00-15:00 XSHG previousTradingDay")
    assert (dates(kept), kept.volume.tolist()) == (["2024-03-08", "2024-03-11"], [1, 2])


def test_a_period_never_closes_before_its_last_bar():
    made = read(times("2024-03-11 10:00", "2024-03-11 11:00", "1h", NEW_YORK), "1h", tf="2h", session="XNYS")
    assert made.close_time.tolist() == [ms("2024-03-11 12:00", NEW_YORK)]
    assert "bars_straddle" in codes(made)


@pytest.mark.parametrize(
    ("session", "words"),
    [
        ("", "names no hours"),
        ("09:30-16:00", "names no zone"),
        ("XNYZ", 'unknown calendar "XNYZ"'),
        ("0930-1600 UTC", "neither hours nor weekdays"),
        ("09:30-16:00 America/NewYork", 'did you mean "America/New_York"'),
        ("09:30-12:00,11:00-16:00 UTC", "end after they start"),
        ("XNYS UTC", "are in America/New_York"),
        ("XNYS XLON", "names its calendar twice"),
        ({"open": "09:30"}, "a dict as a definition writes it"),
        ("01:00-02:00 UTC", "no bar is in the session"),
    ],
)
def test_wrong_sessions(session, words):
    with pytest.raises(onbar.OnbarError, match=words):
        read(times("2024-03-11 14:00", "2024-03-11 16:00", "1h"), "1h", session=session)


def test_a_calendar_that_has_run_out_says_what_to_do():
    with pytest.raises(onbar.DataError, match="upgrade exchange_calendars"):
        read(times("2100-03-11 14:00", "2100-03-11 16:00", "1h"), "1h", session="XNYS")

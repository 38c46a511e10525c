from collections import Counter

import pandas as pd
import pytest

from onbar.market.presets import random_bars
from tests.runtime.support import (
    NEW_YORK,
    REGULAR_HOURS,
    bars_at,
    codes,
    define,
    failure_of,
    ms,
    observe,
    times,
)

ALL_DAY = f'open: "00:00", close: "24:00", tz: "{NEW_YORK}"'


def sessions(runtime, hours, opening_times, timeframe, period="day"):
    found = observe(
        runtime, f'ctx.session({{ period: "{period}", {hours} }})', bars_at(opening_times, timeframe)
    )
    return dict(zip(opening_times, found, strict=True))


def last_bars(found):
    return {session["key"]: time for time, session in found.items() if session["isLastBar"]}


@pytest.mark.parametrize(("day", "hours"), [("2024-11-03", 25), ("2024-03-10", 23)])
def test_days_of_clock_changes(runtime, day, hours):
    start = pd.Timestamp(day) - pd.Timedelta(days=1)
    found = sessions(runtime, ALL_DAY, times(start, start + pd.Timedelta(days=4), "1h"), "1h")
    assert Counter(session["key"] for session in found.values())[day] == hours
    assert found[last_bars(found)[day]]["barCount"] == hours


def test_december_closes_on_its_last_bar(runtime):
    found = sessions(runtime, ALL_DAY, times("2024-12-28", "2025-01-03", "1h"), "1h", "month")
    assert last_bars(found) == {"2024-12": ms("2024-12-31 23:00", NEW_YORK)}
    first = found[ms("2025-01-01", NEW_YORK)]
    assert (first["key"], first["isFirstBar"], first["previous"]["key"]) == ("2025-01", True, "2024-12")


def test_iso_week_across_new_year(runtime):
    found = sessions(runtime, ALL_DAY, times("2024-12-28", "2025-01-07", "1h", NEW_YORK), "1h", "week")
    assert Counter(each["key"] for each in found.values()) == {
        "2024-W52": 48,
        "2025-W01": 168,
        "2025-W02": 25,
    }


def test_overnight_session_belongs_to_the_day_it_ends(runtime):
    hours = f'open: "18:00", close: "17:00", tz: "{NEW_YORK}", days: [1, 2, 3, 4, 5]'
    found = sessions(runtime, hours, times("2024-01-06", "2024-01-09", "1h", NEW_YORK), "1h")
    sunday, monday = found[ms("2024-01-07 18:00", NEW_YORK)], found[ms("2024-01-08 17:00", NEW_YORK)]
    assert (sunday["key"], sunday["isOpen"], sunday["isFirstBar"]) == ("2024-01-08", True, True)
    assert (monday["key"], monday["isOpen"], monday["isLastBar"], monday["barCount"]) == (
        "2024-01-08",
        False,
        False,
        23,
    )
    saturday = found[ms("2024-01-06 19:00", NEW_YORK)]
    assert (saturday["key"], saturday["high"], saturday["previous"]) == (None, None, None)


@pytest.mark.parametrize(
    ("start", "end", "last"),
    [("2024-03-25", "2024-03-31", "2024-03-28 15:30"), ("2024-11-25", "2024-12-01", "2024-11-29 12:30")],
)
def test_calendar_closes_a_short_week(runtime, start, end, last):
    found = sessions(
        runtime, f'{REGULAR_HOURS}, calendar: "XNYS"', times(start, end, "30min", NEW_YORK), "30m", "week"
    )
    assert list(last_bars(found).values()) == [ms(last, NEW_YORK)]


@pytest.mark.parametrize(
    ("day", "opening", "expected"),
    [("2024-03-10", "02:30", "2024-03-10 07:30"), ("2024-11-03", "01:30", "2024-11-03 05:30")],
)
def test_skipped_and_repeated_wall_times(runtime, day, opening, expected):
    hours = f'open: "{opening}", close: "05:00", tz: "{NEW_YORK}"'
    found = sessions(runtime, hours, times(day, f"{day} 12:00", "30min"), "30m")
    assert [time for time, session in found.items() if session["isFirstBar"]] == [ms(expected)]


def test_previous_is_monday_before_and_after_tuesdays_open(runtime):
    found = sessions(
        runtime, REGULAR_HOURS, times("2024-01-08 10:00", "2024-01-09 17:00", "30min", NEW_YORK), "30m"
    )
    monday = {"key": "2024-01-08", "openTime": ms("2024-01-08 09:30", NEW_YORK), "startedLate": True}
    monday |= {"closeTime": ms("2024-01-08 16:00", NEW_YORK), "volume": 12}
    monday |= {"open": 99.75, "high": 111.5, "low": 99.5, "close": 111}
    assert found[ms("2024-01-08 15:30", NEW_YORK)]["previous"] is None
    for time in ("2024-01-08 16:00", "2024-01-09 09:00", "2024-01-09 15:30"):
        assert found[ms(time, NEW_YORK)]["previous"] == monday
    assert found[ms("2024-01-09 16:00", NEW_YORK)]["previous"]["key"] == "2024-01-09"
    assert found[ms("2024-01-08 10:00", NEW_YORK)]["minutesSinceOpen"] == 30


@pytest.mark.parametrize("tz", ["UTC", NEW_YORK])
def test_daily_bars_go_by_their_trading_date(runtime, tz):
    days = times("2024-03-25", "2024-04-02", "B", tz)
    daily = sessions(runtime, REGULAR_HOURS, days, "1d")
    first = daily[days[0]]
    assert (first["key"], first["minutesSinceOpen"], first["startedLate"]) == ("2024-03-25", 0, False)
    assert all(each["isFirstBar"] and each["isLastBar"] for each in daily.values())
    weekly = sessions(runtime, f'{REGULAR_HOURS}, calendar: "XNYS"', days, "1d", "week")
    assert last_bars(weekly) == {"2024-W13": ms("2024-03-28", tz)}
    assert not weekly[ms("2024-03-29", tz)]["isOpen"]


def test_fields_equal_pandas_when_asked_now_and_then(runtime):
    bars = random_bars(7000, "15m", seed=1)
    inside = bars.to_frame().tz_convert(NEW_YORK).between_time("09:30", "15:59")
    days = inside.groupby(inside.index.date)
    expected = pd.concat(
        [days.open.transform("first"), days.high.cummax(), days.low.cummin(), days.volume.cumsum()], axis=1
    )
    asked = "ctx.barIndex % 211 ? null : ctx.session(hours)"
    found = observe(
        runtime, asked, bars, f'const hours = {{ period: "day", {REGULAR_HOURS} }};', "lookbackBars: 3"
    )
    opened = {
        time: each for time, each in zip(bars.to_frame().index, found, strict=True) if each and each["isOpen"]
    }
    assert len(opened) > 5
    for time, session in opened.items():
        assert {name: session[name] for name in expected} == pytest.approx(expected.loc[time].to_dict())


def test_a_kept_session_is_a_value(runtime):
    before = f'const now = ctx.session({{ period: "day", {ALL_DAY} }}); ctx.accum.first ??= now;'
    bars = bars_at(times("2024-01-08", "2024-01-08 02:00", "1h", NEW_YORK), "1h")
    assert observe(runtime, "[ctx.accum.first.barCount, now.barCount]", bars, before=before) == [
        [1, 1],
        [1, 2],
        [1, 3],
    ]


def test_options_that_change_are_read_again(runtime):
    top = 'const hours = { period: "day", open: "00:00", close: "24:00", tz: "UTC", days: [1] };'
    bars = bars_at(times("2024-01-08", "2024-01-08 02:00", "1h"), "1h")
    found = observe(
        runtime, "ctx.session(hours).isOpen", bars, top, before="hours.days[0] = 1 + (ctx.barIndex % 2);"
    )
    assert found == [True, False, True]


def test_warnings(runtime):
    body = f'ctx.session({{ period: "day", {REGULAR_HOURS} }});'
    for timeframe, end, expected in (
        ("1h", "23:00", "session_straddled"),
        ("30m", "03:00", "session_never_open"),
    ):
        bars = bars_at(times("2024-01-08", f"2024-01-08 {end}", "1h"), timeframe)
        assert codes(runtime.run(define(body), bars)) == [expected, "nothing_declared"]


def test_a_bar_outside_the_calendars_years_fails(runtime):
    bars = bars_at(times("1969-12-30", "1970-01-05", "B"), "1d")
    failure = failure_of(
        runtime, f'ctx.session({{ period: "day", {REGULAR_HOURS}, calendar: "XNYS" }});', bars=bars
    )
    assert "knows only 1970-01-01" in failure.message
    assert (failure.bar_index, failure.count) == (0, 3)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ('open: "9h30"', '"HH:MM" on a 24-hour clock, such as "09:30", not "9h30"'),
        ('open: "24:00"', '"24:00"'),
        ('tz: "America/NewYork"', 'did you mean "America/New_York"'),
        ("tz: undefined", "tz is missing"),
        ('period: "daily"', '"day", "week", "month"'),
        ("days: [0]", "1 is Monday"),
        ("days: []", "weekdays"),
        ('calendar: "XNYZ"', 'unknown calendar "XNYZ"'),
        ('timezone: "UTC"', 'no field "timezone"'),
    ],
)
def test_wrong_options(runtime, change, words):
    failure = failure_of(runtime, f'ctx.session({{ ...{{ period: "day", {REGULAR_HOURS} }}, {change} }});')
    assert (failure.kind, failure.path, failure.line, failure.count) == ("script", "main.js", 4, 3)
    assert words in failure.message


@pytest.mark.parametrize("tz", [NEW_YORK, "Australia/Lord_Howe", "Asia/Kathmandu", "Africa/Casablanca"])
def test_local_time_equals_pandas(runtime, tz):
    opening_times = times("2023-12-25", "2025-01-05", "437min") + times("2025-03-09", "2025-03-10", "30min")
    local = pd.to_datetime(opening_times, unit="ms", utc=True).tz_convert(tz)
    parts = ("year", "month", "day", "hour", "minute")
    expected = [
        {"date": str(t.date()), "weekday": t.isoweekday(), **{p: getattr(t, p) for p in parts}} for t in local
    ]
    assert observe(runtime, f'ctx.localTime("{tz}")', bars_at(opening_times, "1m")) == expected


def test_asking_on_every_bar_gives_what_asking_now_and_then_does(runtime):
    names = "isOpen, isFirstBar, isLastBar, minutesSinceOpen, high, low, close, volume, barCount"
    read = f'const {{ {names} }} = ctx.session({{ period: "week", {REGULAR_HOURS} }});'
    bars = random_bars(1500, "15m", seed=1)
    always = observe(runtime, f"[{names}]", bars, before=read)
    seldom = observe(runtime, f"[{names}]", bars, before=f"if (ctx.barIndex % 7) return; {read}")
    assert always[::7] == seldom

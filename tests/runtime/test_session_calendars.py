"""Breaks, night sessions, counted sessions, what calendars drop, and the trading dates of long bars."""

import numpy as np
import pandas as pd
import pytest

import onbar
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

SHANGHAI = "Asia/Shanghai"
NYSE = f'{REGULAR_HOURS}, calendar: "XNYS"'
LUNCH = f'open: "09:30", close: "15:00", tz: "{SHANGHAI}", breaks: [{{ from: "11:30", to: "13:00" }}]'
NIGHT = f'open: "21:00", close: "15:00", tz: "{SHANGHAI}"'
WEEKDAYS = "days: [1, 2, 3, 4, 5]"
LUNCH_DAY = times("2024-03-04 09:30", "2024-03-04 14:30", "30min", SHANGHAI)
FRIDAY_TO_MONDAY = [
    ms(f"2024-03-{each}", SHANGHAI) for each in ("08 14:00", "08 21:00", "09 01:00", "11 09:00", "11 14:00")
]


def periods(runtime, tf, hours, bars, shown="[h.open + 0.25 - 100, h.close - 100, h.volume]"):
    """By default, each closed period's first bar, its last, and how many it has."""
    top = f'const h = timeframes.use({{ tf: "{tf}", {f"session: {{ {hours} }}" if hours else ""} }});'
    return [each for each in observe(runtime, f"h.closedThisBar ? {shown} : null", bars, top) if each]


def session(runtime, hours, bars, field, period="day"):
    return observe(runtime, f'ctx.session({{ period: "{period}", {hours} }}).{field}', bars)


def warnings(runtime, hours, bars):
    options = f'{{ period: "day", {hours} }}'
    result = runtime.run(define(f"ctx.session({options}); ctx.ta.vwap({options});"), bars)
    return {each.code: each.message for each in result.warnings if each.code != "nothing_declared"}


def dated(dates, timeframe, tz="UTC", clock="00:00"):
    bars = bars_at([ms(f"{date} {clock}", tz) for date in dates], timeframe)
    prices = bars.open, bars.high, bars.low, bars.close, bars.volume
    return onbar.Bars(bars.time, *prices, timeframe=timeframe, trading_date=np.array(dates, "datetime64[D]"))


def weekdays(start, end):
    return [str(day.date()) for day in pd.bdate_range(start, end)]


def test_a_break_is_left_out_of_a_session_without_ending_it(runtime):
    bars = bars_at(LUNCH_DAY, "30m")
    assert session(runtime, LUNCH, bars, "isOpen") == [True] * 4 + [False] * 3 + [True] * 4
    assert session(runtime, LUNCH, bars, "barCount") == [1, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8]
    assert session(runtime, LUNCH, bars, "isFirstBar") == [True] + [False] * 10
    assert session(runtime, LUNCH, bars, "isLastBar") == [False] * 10 + [True]
    assert session(runtime, LUNCH, bars, "previous") == [None] * 11


@pytest.mark.parametrize(
    ("tf", "expected"),
    [
        ("1h", [("09:30", "10:30", 2), ("10:30", "11:30", 2), ("13:00", "14:00", 2), ("14:00", "15:00", 2)]),
        ("90m", [("09:30", "11:00", 3), ("11:00", "14:00", 3), ("14:00", "15:00", 2)]),
        ("4h", [("09:30", "15:00", 8)]),
    ],
)
def test_periods_count_trading_time_across_a_break(runtime, tf, expected):
    found = periods(runtime, tf, LUNCH, bars_at(LUNCH_DAY, "30m"), "[h.time, h.closeTime, h.volume]")
    assert found == [[*(ms(f"2024-03-04 {at}", SHANGHAI) for at in span), count] for *span, count in expected]


def test_breaks_that_change_are_read_again(runtime):
    top = f'const hours = {{ period: "day", {LUNCH} }};'
    before = 'hours.breaks[0].from = ctx.barIndex % 2 ? "09:45" : "11:30";'
    found = observe(runtime, "ctx.session(hours).isOpen", bars_at(LUNCH_DAY[:4], "30m"), top, before=before)
    assert found == [True, False, True, False]


@pytest.mark.parametrize("days", [WEEKDAYS, 'calendar: "XSHG"'])
def test_friday_night_opens_monday(runtime, days):
    bars = bars_at(FRIDAY_TO_MONDAY, "1h")
    hours = f'{NIGHT}, {days}, opensOn: "previousTradingDay", breaks: [{{ from: "02:00", to: "09:00" }}]'
    assert periods(runtime, "1d", hours, bars) == [[0, 0, 1], [1, 4, 4]]
    assert warnings(runtime, hours, bars) == {}
    without = warnings(runtime, f"{NIGHT}, {days}", bars)
    assert list(without) == ["night_dropped"]
    assert "2 traded bars, the first at 2024-03-08T13:00" in without["night_dropped"]
    assert 'opensOn: "previousTradingDay"' in without["night_dropped"]


def test_weekends_that_days_leave_out_draw_no_warning(runtime):
    bars = bars_at(times("2024-03-08", "2024-03-12", "1h"), "1h")
    assert warnings(runtime, f"{NIGHT}, {WEEKDAYS}", bars) == {}


def test_traded_bars_that_a_calendar_drops_are_counted_once(runtime):
    clocks = (
        "2024-11-29 11:00",
        "2024-11-29 12:00",
        "2025-01-08 16:00",
        "2025-01-08 17:00",
        "2025-01-09 07:00",
    )
    bars = bars_at([ms(each, "America/Chicago") for each in clocks], "1h")
    found = warnings(runtime, 'open: "17:00", close: "16:00", tz: "America/Chicago", calendar: "CMES"', bars)
    assert '"CMES" drops 3 traded bars, the first at 2024-11-29T18:00' in found["calendar_dropped_bars"]


def test_a_holidays_daily_bar_counts_only_if_it_traded(runtime):
    bars = dated(weekdays("2024-03-28", "2024-04-01"), "1d")
    assert "1 traded bar at 2024-03-29," in warnings(runtime, NYSE, bars)["calendar_dropped_bars"]
    flat = onbar.Bars(bars.time, *[bars.close] * 4, [1, 0, 1], timeframe="1d")
    assert warnings(runtime, NYSE, flat) == {}


def test_an_early_close_is_known_all_day(runtime):
    bars = bars_at(
        [ms(f"{day} 10:00", NEW_YORK) for day in ("2024-11-27", "2024-11-29", "2024-12-02")], "30m"
    )
    assert session(runtime, NYSE, bars, "isEarlyClose") == [False, True, False]
    assert session(runtime, NYSE.replace("16:00", "12:00"), bars, "isEarlyClose") == [False] * 3


def test_a_late_open_counts(runtime):
    # Brazil opens at 13:00 on Ash Wednesday.
    bars = bars_at(times("2024-02-14 12:00", "2024-02-14 13:00", "1h", "America/Sao_Paulo"), "1h")
    hours = 'open: "10:00", close: "17:00", tz: "America/Sao_Paulo", calendar: "BVMF"'
    fields = "[s.isOpen, s.minutesSinceOpen, s.startedLate]"
    found = observe(runtime, fields, bars, before=f'const s = ctx.session({{ period: "day", {hours} }});')
    assert found == [[False, None, False], [True, 0, False]]


@pytest.mark.parametrize(
    ("days", "holidays"), [(WEEKDAYS, []), ('calendar: "XNYS"', ["2024-12-25", "2025-01-01"])]
)
def test_several_days_count_sessions_wherever_the_bars_start(runtime, days, holidays):
    bars = dated([day for day in weekdays("2024-12-02", "2025-01-08") if day not in holidays], "1d")
    whole, later = (
        periods(runtime, "3d", f"{REGULAR_HOURS}, {days}", each)[1:] for each in (bars, bars[-6:])
    )
    assert len(whole) >= 7
    assert {count for *_, count in whole} == {3}
    assert later == whole[-len(later) :]


def test_a_calendar_that_has_run_out_says_what_to_do(runtime):
    body = f'ctx.session({{ period: "day", {NYSE} }});'
    message = failure_of(runtime, body, bars=dated(["2100-01-04"], "1d")).message
    assert "to 2099-12-31" in message
    assert "pip install --upgrade exchange_calendars" in message


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ('breaks: "11:30-13:00"', 'such as [{ from: "11:30", to: "13:00" }]'),
        ('breaks: [{ from: "11:30" }]', "break's to is missing"),
        ('breaks: [{ start: "11:30" }]', 'no field "start"'),
        ('breaks: [{ from: "13:00", to: "11:30" }]', "end after they start"),
        ('breaks: [{ from: "15:00", to: "17:00" }]', "between its open and its close"),
        ('opensOn: "friday"', '"previousTradingDay"'),
        (f'opensOn: "previousTradingDay", {WEEKDAYS}', "opens the evening before"),
    ],
)
def test_wrong_options(runtime, change, words):
    failure = failure_of(runtime, f'ctx.session({{ period: "day", {REGULAR_HOURS}, {change} }});')
    assert (failure.kind, failure.line) == ("script", 4)
    assert words in failure.message


@pytest.mark.parametrize("tz", ["Pacific/Honolulu", "Australia/Sydney", "Pacific/Auckland"])
@pytest.mark.parametrize("clock", ["00:00", "16:00"])
def test_daily_bars_keep_their_date_in_every_zone(runtime, tz, clock):
    dates = weekdays("2024-12-23", "2025-01-06")
    bars = dated(dates, "1d", tz, clock)
    assert session(runtime, REGULAR_HOURS, bars, "key") == dates
    assert periods(runtime, "1w", None, bars) == [[0, 4, 5], [5, 9, 5]]
    assert periods(runtime, "1mo", None, bars) == [[0, 6, 7]]


@pytest.mark.parametrize(
    ("timeframe", "period", "dates", "keys"),
    [
        # The midpoints are Thanksgiving and a Saturday.
        ("1w", "week", ["2024-11-18", "2024-11-25"], ["2024-W47", "2024-W48"]),
        ("1mo", "month", ["2024-02-01", "2024-03-01"], ["2024-02", "2024-03"]),
        ("1w", "week", ["2024-11-17", "2024-11-24"], ["2024-W47", "2024-W48"]),
        ("1w", "week", ["2024-03-22", "2024-03-29"], ["2024-W12", "2024-W13"]),
        ("1mo", "month", ["2023-12-31", "2024-01-31"], ["2023-12", "2024-01"]),
    ],
)
def test_weeks_and_months_cover_their_whole_session(runtime, timeframe, period, dates, keys):
    before = f'const s = ctx.session({{ period: "{period}", {NYSE} }});'
    fields = "[s.key, s.isOpen, s.isLastBar, s.startedLate]"
    bars = dated(dates, timeframe)
    assert observe(runtime, fields, bars, before=before) == [[key, True, True, False] for key in keys]
    assert codes(runtime.run(define(before), bars)) == ["nothing_declared"]

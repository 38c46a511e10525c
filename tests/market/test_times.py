from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from onbar.core.errors import UsageError
from tests.market.samples import (
    BARS,
    CLEAN,
    HEADER,
    TIMES,
    every,
    expected,
    ms,
    read,
    refusal,
    rows_of,
    table,
    text,
    warnings_of,
    weekdays,
    workbook,
)

NEW_YORK = "America/New_York"
SPLIT = ["date", *HEADER]
DAYS = weekdays("2024-02-26", 20)


def spelled(times, form):
    """A "|" in the form starts a second column."""
    stamps = [tuple(f"{time:{form}}".split("|")) for time in times]
    return text(table(stamps, SPLIT if "|" in form else HEADER), "\t")


def on_the_wall(instants, zone=NEW_YORK):
    return [f"{time.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" for time in instants]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S.%f", "%Y/%m/%d %H:%M", "%Y.%m.%d %H:%M"),
        *("%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%m/%d/%Y, %I:%M\u202f%p", "%d.%m.%Y %H.%M"),
        *("%d %b %Y %H:%M", "%d-%b-%y %H:%M", "%B %d, %Y %I:%M%p", "%a %b %d %H:%M:%S %Y", "%H:%M %d/%m/%Y"),
        *("%Y%m%d %H%M%S", "%Y%m%dT%H%M%S", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "%Y%m%d  %H:%M:%S"),
        *("%Y年%m月%d日 %H:%M", "%d. März %Y %H:%M", "%B %dth, %Y at %I:%M %p", "%m/%d/%y %H:%M"),
        *("%Y-%m-%d|%H:%M", "%d.%m.%Y|%H:%M:%S", "%d.%m.%y|%H.%M.%S", "%m/%d/%Y|%I:%M %p", "%Y%m%d|%H%M"),
        *("%Y-%m-%d 00:00:00|1899-12-30 %H:%M:%S", "%Y-%m-%d|%Y-%m-%d %H:%M"),
    ],
)
def test_a_zoneless_spelling(form):
    bars = read(spelled(TIMES, form))
    assert rows_of(bars) == BARS
    assert "--tz" in warnings_of(bars)["timezone_assumed"]
    local = read(spelled([time + timedelta(hours=9) for time in TIMES], form), tz="Asia/Tokyo")
    assert rows_of(local) == BARS
    assert "timezone_assumed" not in warnings_of(local)


@pytest.mark.parametrize(
    ("zone", "hours"),
    [
        *(("Z", 0), (" UTC", 0), ("+00:00", 0), ("-04:00", -4), ("+0530", 5.5), (" +02", 2), (" EDT", -4)),
        *((" UTC-4", -4), (" GMT+0100 (Central European Standard Time)", 1), (" America/Chicago", -5)),
        *(("-04:00[America/New_York]", -4), (" ET", -4)),
    ],
)
def test_a_zone_in_the_file_wins_over_the_option(zone, hours):
    times = [time + timedelta(hours=hours) for time in TIMES]
    bars = read(spelled(times, f"%Y-%m-%d %H:%M:%S{zone}"), tz="Asia/Tokyo")
    assert (rows_of(bars), bars.warnings) == (BARS, ())


def test_an_ambiguous_abbreviation_needs_the_option():
    content = spelled([time + timedelta(hours=5.5) for time in TIMES], "%Y-%m-%d %H:%M IST")
    assert "--tz" in refusal(content)
    assert rows_of(read(content, tz="Asia/Kolkata")) == BARS


def test_a_zone_that_changes_its_clocks_is_followed_where_the_file_always_says_est():
    content = spelled(every("2024-07-15 09:30", 3, minutes=5), "%Y-%m-%d %H:%M EST")
    assert read(content, tz=NEW_YORK).time[0] == ms("2024-07-15 13:30")
    bars = read(content)
    assert bars.time[0] == ms("2024-07-15 14:30")
    assert "--tz America/New_York" in warnings_of(bars)["timezone_assumed"]


@pytest.mark.parametrize("form", ["{}", "{}.0", "{}000", "{}000000", "{}000000000", '"{:,}"', "{:.9E}"])
@pytest.mark.parametrize("start", ["1985-03-13", "2024-03-13 09:30", "2027-02-01"])
def test_epochs(form, start):
    times = every(start, 3, minutes=1)
    bars = read(table([form.format(ms(str(time)) // 1000) for time in times]), tz=NEW_YORK)
    assert (rows_of(bars), bars.warnings) == (expected(times), ())


def test_an_epoch_that_could_be_a_date_in_the_year_1801():
    assert read(table([1801011600, 1801011601, 1801011602])).time[0] == 1801011600_000


@pytest.mark.parametrize("unit", [1000, 1])
def test_epochs_on_both_sides_of_1970(unit):
    days = every("1965-01-04", 10, weeks=52)
    assert rows_of(read(table([ms(str(day)) // unit for day in days]))) == expected(days)


def test_an_epoch_may_change_unit_in_mid_file():
    assert rows_of(read(table([bar[0] * (1000 if i > 5 else 1) for i, bar in enumerate(BARS)]))) == BARS


@pytest.mark.parametrize("times", [TIMES, DAYS])
def test_epochs_rounded_by_a_spreadsheet_are_refused(times):
    assert "rounded by a spreadsheet" in refusal(table([f"{ms(str(time)):.5E}" for time in times]))


def test_a_date_column_is_used_in_place_of_rounded_epochs():
    stamps = [(f"{ms(str(time)):.5E}", time) for time in TIMES]
    assert rows_of(read(table(stamps, ["unix", "date", *HEADER[1:]]))) == BARS


def test_spreadsheet_serial_numbers():
    serials = [round((time - datetime(1899, 12, 30)) / timedelta(days=1), 5) for time in TIMES]
    assert rows_of(read(table(serials))) == BARS
    assert rows_of(read(table([(int(day), round(day % 1, 5)) for day in serials], SPLIT))) == BARS


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%Y%m%d",
        "%d-%b-%y",
        "%A, %B %d, %Y",
        "%d%b%Y",
    ],
)
def test_dates_need_no_zone(form):
    bars = read(spelled(DAYS, form))
    assert (rows_of(bars), bars.timeframe, bars.warnings) == (expected(DAYS), "1d", ())


def test_dates_open_at_midnight_in_the_given_zone():
    bars = read(table(["2024-03-08", "2024-03-11"]), tz=NEW_YORK)
    assert bars.time.tolist() == [ms("2024-03-08 05:00"), ms("2024-03-11 04:00")]


@pytest.mark.parametrize("name", ["day", "t"])
def test_a_count_beside_daily_bars_is_not_an_hour(name):
    stamps = [(day.weekday(), day.date()) for day in DAYS]
    assert rows_of(read(table(stamps, [name, "date", *HEADER[1:]]))) == expected(DAYS)


@pytest.mark.parametrize(
    "times",
    [
        weekdays("2024-03-01", 8),
        every("2024-03-01 22:00", 6, hours=1),
        [datetime(year, month, 1) for year in (2023, 2024) for month in range(1, 13)],
        [datetime(2024, month, day) for month in (3, 4) for day in (1, 8, 15, 22)],
    ],
    ids=["a weekend shows it", "hours across midnight", "months", "a day past the 12th"],
)
@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%d.%m.%Y|%H:%M", "%m-%d-%Y|%H:%M"])
def test_the_whole_column_decides_the_order_of_day_and_month(times, form):
    assert rows_of(read(spelled(times, form))) == expected(times)
    assert read(spelled(times[::-1], form)).time.tolist() == [ms(str(time)) for time in times]


@pytest.mark.parametrize(
    ("stamps", "day_first", "month_first"),
    [
        (["03/04/2024 09:30", "03/04/2024 09:35"], "2024-04-03 09:30", "2024-03-04 09:30"),
        (["01/02/2024", "01/03/2024", "01/04/2024"], "2024-02-01", "2024-01-02"),
    ],
)
def test_dates_that_fit_both_ways_need_an_option(stamps, day_first, month_first):
    assert "--dayfirst" in refusal(table(stamps))
    assert read(table(stamps), dayfirst=True).time[0] == ms(day_first)
    assert read(table(stamps), dayfirst=False).time[0] == ms(month_first)


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    cells = [
        day.replace(month=day.day, day=day.month) if day.day <= 12 else f"{day:%d/%m/%Y}" for day in DAYS
    ]
    assert "swapped day and month" in refusal(workbook(Sheet=table(cells)))


def test_a_two_digit_year_that_could_be_the_day_is_reported():
    bars = read(spelled(TIMES, "%d/%m/%y %H:%M"))
    assert rows_of(bars) == BARS
    assert "year_assumed" in warnings_of(bars)


def test_two_digit_years_that_leap_a_century_are_refused():
    years = [datetime(year, 1, 15) for year in range(1930, 2025)]
    assert 'row 22: "15-Jan-50"' in refusal(spelled(years, "%d-%b-%y"))
    assert rows_of(read(spelled(years[20:], "%d-%b-%y"))) == expected(years[20:])


@pytest.mark.parametrize(
    ("stamps", "options", "cause"),
    [
        (["13/03/2024", "03/14/2024"], {}, 'row 3: "03/14/2024"'),
        (["03/13/2024", "03/14/2024"], {"dayfirst": True}, "as --dayfirst says"),
        (["2024-02-28", "2024-02-30"], {}, 'row 3: "2024-02-30"'),
        (["2024-03-13 09:30", "2024-03-13 25:00"], {}, "row 3"),
        (["2024-03-13", "", "2024-03-15"], {}, "row 3"),
        (["2024-03-13", "########", "2024-03-15"], {}, "row 3"),
        (["2024-03-13", "9999-12-31"], {}, "row 3"),
        ([1710333600, 0, 1710333720, 1710333780], {}, "row 3"),
        ([1, 2, 3], {}, "is not a"),
        (["09:30", "09:35"], {}, "no date column"),
        (["30:00.0", "35:00.0"], {}, "is not a date or time"),
        (["2024-03-13"], {}, "--tf"),
        (["2024-03-10 01:30", "2024-03-10 02:30"], {"tz": NEW_YORK}, "row 3: 2024-03-10T02:30:00 does not"),
        ([1710333600123, 1710333600870, 1710333604001], {}, "ticks"),
    ],
)
def test_a_bad_time_is_refused(stamps, options, cause):
    assert cause in refusal(table(stamps), **options)


def test_am_and_pm_may_have_a_column_of_their_own():
    stamps = [(time.date(), f"{time:%I:%M}", f"{time:%p}") for time in TIMES]
    assert rows_of(read(table(stamps, ["date", "time", "", *HEADER[1:]]))) == BARS
    assert rows_of(read(text(table(stamps, header=None), " "))) == BARS


def test_a_twelve_hour_clock_with_no_am_or_pm_is_refused():
    assert "AM or PM" in refusal(spelled(TIMES, "%Y-%m-%d %I:%M"))


@pytest.mark.parametrize("minutes", [15, 60])
@pytest.mark.parametrize(
    ("zone", "start"),
    [(NEW_YORK, "2024-11-03 03:00"), (NEW_YORK, "2024-03-10 04:00"), ("Europe/Berlin", "2024-10-26 22:00")],
)
@pytest.mark.parametrize("direction", [1, -1], ids=["oldest first", "newest first"])
def test_clock_changes(minutes, zone, start, direction):
    instants = every(start, 360 // minutes, minutes=minutes)
    header, *rows = table(on_the_wall(instants, zone))
    bars = read([header, *rows[::direction]], tz=zone)
    assert (rows_of(bars), bars.warnings) == (expected(instants), ())


def test_a_repeated_hour_with_no_zone_names_the_option():
    assert "pass --tz" in refusal(table(on_the_wall(every("2024-11-03 04:00", 5, hours=1))))


def test_a_repeated_hour_that_appears_once_is_reported():
    bars = read(table(every("2024-11-03 00:00", 4, hours=1)), tz=NEW_YORK)
    assert bars.time[1] == ms("2024-11-03 05:00")
    assert "row 3" in warnings_of(bars)["repeated_hour"]


@pytest.mark.parametrize("early", [timedelta(0), timedelta(seconds=1), timedelta(milliseconds=1)])
def test_closing_times_become_opening_times(early):
    content = table([f"{time + timedelta(minutes=5) - early}Z" for time in TIMES])
    assert rows_of(read(content, stamp="close")) == BARS
    assert ("stamp_doubtful" in warnings_of(read(content))) == bool(early)


@pytest.mark.parametrize("start", ["2024-11-03 04:00", "2024-03-10 05:00"])
def test_closing_times_across_a_clock_change(start):
    opens = every(start, 8, minutes=30)
    closes = on_the_wall([time + timedelta(minutes=30) for time in opens])
    assert rows_of(read(table(closes), tz=NEW_YORK, stamp="close")) == expected(opens)


def test_a_short_last_bar_opens_when_the_one_before_closed():
    days = ("2024-03-13", "2024-03-14")
    closes = [time for day in days for time in [*every(f"{day} 10:30", 6, hours=1), f"{day} 16:00"]]
    opens = [time for day in days for time in every(f"{day} 09:30", 7, hours=1)]
    assert rows_of(read(table(closes), stamp="close")) == expected(opens)


def test_a_date_is_not_moved_to_the_day_before():
    bars = read(table([day.date() for day in DAYS]), stamp="close")
    assert rows_of(bars) == expected(DAYS)
    assert "stamp_unused" in warnings_of(bars)


@pytest.mark.parametrize(
    ("closes", "opens"),
    [
        (["2024-03-08", "2024-03-15", "2024-03-22"], ["2024-03-04", "2024-03-11", "2024-03-18"]),
        (["2024-01-31", "2024-02-29", "2024-03-28"], ["2024-01-01", "2024-02-01", "2024-03-01"]),
    ],
)
def test_weeks_and_months_named_by_their_last_day(closes, opens):
    assert rows_of(read(table(closes), stamp="close")) == expected(opens)
    assert "--stamp close" in warnings_of(read(table(closes)))["stamp_doubtful"]


def test_the_name_of_a_column_says_that_it_holds_closing_times():
    closes = [time + timedelta(minutes=5) for time in TIMES]
    assert "--stamp close" in refusal(table(closes, ["close_time", *HEADER[1:]]))
    both = table(zip(closes, TIMES, strict=True), ["close_time", "open_time", *HEADER[1:]])
    assert rows_of(read(both)) == rows_of(read(both, stamp="close")) == BARS


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tz": "America/NewYork"}, "America/New_York"),
        ({"tz": "../../etc/passwd"}, "unknown time zone"),
        ({"stamp": "end"}, '"open" or "close"'),
        ({"decimal": "dot"}, '"point" or "comma"'),
        ({"tf": "5 min"}, "not a timeframe"),
        ({"dayfirst": "no"}, "True, False or None"),
        ({"symbol": 7203}, "symbol must be text"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(UsageError, match=cause):
        read(CLEAN, **options)

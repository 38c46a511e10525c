"""A daily row's date, from the file to everything that shows it."""

import io
import pickle
from datetime import date, timedelta
from itertools import groupby

import pandas as pd
import pytest

import onbar
from onbar.core.errors import UsageError
from tests.market.daily_files import STAMPS, ZONES, daily_file, dates_of
from tests.market.samples import HEADER, ms, read, rows_of, table, values, warnings_of, weekdays
from tests.runtime.support import define

NEW_YORK = "America/New_York"
PERIODS = {"1w": lambda day: day - timedelta(days=day.weekday()), "1mo": lambda day: day.replace(day=1)}
WEEK = [date(2024, 3, day) for day in range(4, 9)]


def periods(dates, tf):
    """Each period's first date, open and close."""
    groups = [
        (key, list(rows)) for key, rows in groupby(range(len(dates)), lambda at: PERIODS[tf](dates[at]))
    ]
    return [(key, values(rows[0])[0], values(rows[-1])[3]) for key, rows in groups]


@pytest.mark.parametrize("stamp", STAMPS)
@pytest.mark.parametrize("zone", ZONES)
def test_bars_and_longer_bars_have_the_dates_of_the_rows(zone, stamp):
    for seed in range(2):
        file = daily_file(zone, stamp, seed)
        assert dates_of(file.read()) == file.dates, (file.rows[1], file.options)
        for tf in PERIODS:
            longer = file.read(tf=tf)
            assert list(zip(dates_of(longer), longer.open, longer.close, strict=True)) == periods(
                file.dates, tf
            )


@pytest.mark.parametrize("zone", [*ZONES[::3], "America/New_York"])
def test_sessions_handles_events_and_windows_have_the_dates_of_the_rows(runtime, zone):
    hours = f'open: "09:30", close: "16:00", tz: "{zone}"'
    definition = define(
        f"""ctx.emit("day", {{ label: ctx.session({{ period: "day", {hours} }}).key }});
        if (week.closedThisBar) ctx.emit("week", {{ label: `${{week.open}} ${{week.close}}` }});
        if (month.closedThisBar) ctx.emit("month", {{ label: `${{month.open}} ${{month.close}}` }});""",
        f"""for (const id of ["day", "week", "month"]) events.declare({{ id }});
        const week = timeframes.use({{ tf: "1w" }});
        const month = timeframes.use({{ tf: "1mo", session: {{ {hours} }} }});""",
    )
    for stamp in STAMPS:
        file = daily_file(zone, stamp)
        bars, names = file.read(), [str(day) for day in file.dates]
        events = runtime.run(definition, bars).events
        assert [(each.label, each.trading_date) for each in events if each.event == "day"] == [
            (name, name) for name in names
        ]
        for id, tf in (("week", "1w"), ("month", "1mo")):
            closed = [tuple(map(float, each.label.split())) for each in events if each.event == id]
            expected = [period[1:] for period in periods(file.dates, tf)]
            assert closed in (expected, expected[:-1]), (stamp, tf)
    window = runtime.run(definition, bars, start=names[10], end=names[14]).events_frame()
    assert window[window.event == "day"].trading_date.tolist() == names[10:15]


@pytest.mark.parametrize("stamp", STAMPS)
@pytest.mark.parametrize("zone", ["Pacific/Honolulu", "Asia/Tokyo", "Pacific/Auckland"])
def test_dates_survive_slices_pickles_frames_and_files(zone, stamp):
    file = daily_file(zone, stamp)
    bars = file.read()
    assert dates_of(pickle.loads(pickle.dumps(bars[3:9]))) == file.dates[3:9]
    for part, dates in ((bars, file.dates), (bars[5:6], file.dates[5:6])):
        frame = part.to_frame()
        for again in (onbar.Bars.from_frame(frame, timeframe="1d"), read(frame.to_csv(), timeframe="1d")):
            assert (dates_of(again), rows_of(again)) == (dates, rows_of(part))


@pytest.mark.parametrize("zone", ["Pacific/Honolulu", "Pacific/Auckland", "+05:30"])
@pytest.mark.parametrize("clock", ["00:00", "10:00", "16:00"])
def test_a_frame_or_parquet_file_is_dated_in_its_own_zone(zone, clock):
    index = pd.DatetimeIndex([f"{day} {clock}" for day in WEEK[1:4]], tz=zone, name="time")
    frame = pd.DataFrame(map(values, range(3)), index=index, columns=HEADER[1:])
    frame.to_parquet(file := io.BytesIO())
    assert dates_of(onbar.Bars.from_frame(frame)) == dates_of(read(file.getvalue())) == WEEK[1:4]


@pytest.mark.parametrize("spelling", ["{} 17:00", "{} 17:15", "{}T22:00:00Z"])
def test_a_day_that_opens_the_evening_before_has_the_next_date(spelling):
    bars = read(table([spelling.format(day - timedelta(days=1)) for day in WEEK]), tz=NEW_YORK)
    assert (dates_of(bars), warnings_of(bars)) == (WEEK, {})


@pytest.mark.parametrize("clock", ["00:00", "10:00", "15:00"])
def test_a_market_that_trades_on_sundays_keeps_them(clock):
    dates = [day - timedelta(days=1) for day in WEEK]
    assert dates_of(read(table([f"{day} {clock}" for day in dates]), tz="Asia/Riyadh")) == dates


def test_midnight_utc_is_a_date_whatever_the_zone():
    assert dates_of(read(table([ms(str(day)) for day in WEEK[1:]]), tz="Pacific/Honolulu")) == WEEK[1:]


def test_days_stamped_in_the_afternoon_draw_a_warning_until_the_stamp_is_given():
    rows = table([f"{day} 16:00" for day in WEEK])
    assert "--stamp close" in warnings_of(read(rows, tz=NEW_YORK))["stamp_doubtful"]
    bars = read(rows, tz=NEW_YORK, stamp="close")
    assert (dates_of(bars), bars.close_time[0], warnings_of(bars)) == (WEEK, ms("2024-03-04 21:00"), {})


def test_weeks_and_months_stamped_at_their_close_have_their_first_dates():
    weeks = read(table([f"2024-03-{day} 16:00" for day in (15, 22, 28)]), tz=NEW_YORK, stamp="close")
    assert dates_of(weeks) == [date(2024, 3, day) for day in (11, 18, 25)]
    ends = ["2024-01-31 16:00", "2024-02-29 16:00", "2024-03-28 16:00"]
    assert dates_of(read(table(ends), tz=NEW_YORK, stamp="close")) == [date(2024, at, 1) for at in (1, 2, 3)]


def closing_at(*clocks):
    return table([f"{day:%Y-%m-%d} {clock}" for day in weekdays("2024-03-13", 3) for clock in clocks])


def test_a_short_first_bar_draws_a_warning_and_opens_when_told():
    rows, options = closing_at("10:30", "12:00", "13:30", "15:00", "16:00"), {"tz": "UTC", "stamp": "close"}
    assert "--opens" in warnings_of(read(rows, **options))["first_bar_doubtful"]
    bars = read(rows, opens="09:30", **options)
    assert bars.time[5:7].tolist() == [ms("2024-03-14 09:30"), ms("2024-03-14 10:30")]
    assert bars.close_time[4:6].tolist() == [ms("2024-03-13 16:00"), ms("2024-03-14 10:30")]
    assert not bars.warnings
    assert not read(closing_at("10:30", "11:30", "12:30", "13:00"), **options).warnings


def test_a_whole_first_bar_is_confirmed_as_the_warning_says():
    rows, options = closing_at("10:00", "11:00", "12:00"), {"tz": "UTC", "stamp": "close"}
    doubted, confirmed = read(rows, **options), read(rows, opens="09:00", **options)
    assert "--opens 09:00" in warnings_of(doubted)["first_bar_doubtful"]
    assert (rows_of(confirmed), confirmed.warnings) == (rows_of(doubted), ())


def test_an_auction_row_draws_a_warning_and_joins_the_first_bar_when_told():
    rows = [HEADER, ["2024-03-04 09:30", 7, 7, 7, 7, 50], ["2024-03-04 09:31", 8, 9, 8, 9, 5]]
    rows.append(["2024-03-04 09:32", 9, 9, 8, 8, 3])
    options = {"tz": "Asia/Shanghai", "stamp": "close"}
    assert "auction" in warnings_of(read(rows, **options))["first_bar_doubtful"]
    assert rows_of(read(rows, opens="9:30", **options)) == [
        [ms("2024-03-04 01:30"), 7, 9, 7, 9, 55],
        [ms("2024-03-04 01:31"), 9, 9, 8, 8, 3],
    ]


@pytest.mark.parametrize("options", [{"opens": "09:30"}, {"opens": "25:00", "stamp": "close"}])
def test_a_useless_opening_is_refused(options):
    with pytest.raises(UsageError, match="--opens"):
        read(closing_at("10:00", "11:00"), **options)


def test_two_bars_around_a_break_draw_a_warning_until_their_length_is_given():
    rows, options = closing_at("11:30", "15:00"), {"tz": "UTC", "stamp": "close"}
    assert "--timeframe" in warnings_of(read(rows, **options))["timeframe_doubtful"]
    bars = read(rows, timeframe="2h", **options)
    assert (bars.time[:2].tolist(), bars.warnings) == ([ms("2024-03-13 09:30"), ms("2024-03-13 13:00")], ())

"""Inferring the timeframe, and aggregating up to a longer one."""

import pandas as pd
import pytest

from onbar.core.errors import UsageError
from onbar.market import preset
from onbar.market.aggregate import aggregate
from tests.market.samples import CLEAN, every, ms, read, rows_of, table, warnings_of, weekdays

HOW = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}


def daily_at(*clocks):
    return [f"{day.date()} {clock}" for day in weekdays("2024-03-04", 10) for clock in clocks]


def after(start, minutes):
    return [pd.Timestamp(start) + pd.Timedelta(minutes=count) for count in minutes]


SPACINGS = {
    "seconds": ("15s", every("2024-03-13", 9, seconds=15)),
    "thin trading": ("1m", after("2024-03-13", [0, 2, 4, 7, 9, 14, 15, 30, 32])),
    "two bars a day": ("4h", daily_at("09:30", "13:30")),
    "a lunch break": ("1h", daily_at("09:30", "10:30", "13:00", "14:00")),
    "a short first bar": ("1h", daily_at("09:30", "10:00", "11:00", "12:00", "13:00")),
    "a live last row": ("5m", after("2024-03-13", [*range(0, 60, 5), 57])),
    "half days": ("12h", every("2024-03-13", 9, hours=12)),
    "weekdays": ("1d", weekdays("2024-03-01", 9)),
    "over a weekend": ("1d", ["2024-03-08", "2024-03-11"]),
    "a clock change": ("1d", ["2024-03-09 05:00Z", "2024-03-10 05:00Z", "2024-03-11 04:00Z"]),
    "three days": ("3d", every("2024-03-01", 9, days=3)),
    "weeks with a holiday": ("1w", ["2024-01-08", "2024-01-16", "2024-01-22", "2024-01-29"]),
    "weeks with a gap": ("1w", ["2024-01-01", "2024-01-08", "2024-02-05", "2024-02-12"]),
    "February": ("1mo", ["2023-02-01", "2023-03-01"]),
    "first trading days": ("1mo", ["2024-01-02", "2024-02-01", "2024-03-01", "2024-04-01", "2024-06-03"]),
    "quarters": ("3mo", ["2024-01-01", "2024-04-01", "2024-07-01"]),
    "years": ("12mo", ["2022-01-01", "2023-01-01", "2024-01-01"]),
}


@pytest.mark.parametrize("spacing", SPACINGS)
def test_the_timeframe_is_inferred(spacing):
    timeframe, times = SPACINGS[spacing]
    assert read(table(times)).timeframe == timeframe


def test_a_bar_that_comes_too_soon_is_reported():
    assert "row 14" in warnings_of(read(table(SPACINGS["a live last row"][1])))["irregular_bars"]


def test_a_file_that_changes_timeframe_is_reported():
    bars = read(table(after("2024-03-13", [*range(0, 150, 5), *range(150, 200)])))
    assert bars.timeframe == "1m"
    assert "31 bars from row 2" in warnings_of(bars)["irregular_bars"]


def test_a_stated_timeframe_is_not_inferred():
    assert read(CLEAN, timeframe="1m").timeframe == "1m"
    assert read(table(["2024-03-13 09:30"]), tf="5m").timeframe == "5m"


@pytest.mark.parametrize("name", ["equity-5m", "fx-15m"])
@pytest.mark.parametrize(
    ("tf", "rule"), [("30m", "30min"), ("4h", "4h"), ("1d", "1D"), ("1w", "W-MON"), ("1mo", "MS")]
)
def test_aggregation_agrees_with_pandas(name, tf, rule):
    bars = preset(name)
    wanted = bars.to_frame().resample(rule, closed="left", label="left").agg(HOW).dropna()
    longer = aggregate(bars, tf)
    assert (longer.timeframe, longer.symbol, longer.synthetic) == (tf, bars.symbol, True)
    assert longer.time.tolist() == wanted.index.as_unit("ms").asi8.tolist()
    assert longer.to_frame().to_numpy().tolist() == wanted.to_numpy().tolist()


def test_partial_periods_are_kept_and_reported():
    bars = read(CLEAN, tf="1h")
    assert rows_of(bars) == [
        [ms("2024-03-13 12:00"), 1201.25, 1213.5, 1200.75, 1211.5, 60_098],
        [ms("2024-03-13 13:00"), 1213.25, 1237.5, 1212.75, 1235.5, 123_444],
    ]
    assert [warning.code for warning in bars.warnings] == ["partial_period"] * 2
    assert not read(CLEAN, tf="20m").warnings


def test_no_period_holds_a_price_from_after_its_close():
    bars = read(table(every("2024-03-13 09:30", 4, hours=1)), tf="2h")
    assert bars.time.tolist() == [ms("2024-03-13 10:00"), ms("2024-03-13 12:00")]
    assert "bars_straddle" in warnings_of(bars)


@pytest.mark.parametrize(("form", "tz"), [("%Y-%m-%d", "Asia/Tokyo"), ("%Y-%m-%dT00:00+09:00", None)])
def test_a_monday_east_of_greenwich_stays_in_its_week(form, tz):
    bars = read(table([f"{day:{form}}" for day in weekdays("2024-03-04", 10)]), tf="1w", tz=tz)
    assert (bars.open.tolist(), bars.close.tolist()) == ([1201.25, 1216.25], [1214.5, 1229.5])


@pytest.mark.parametrize("tf", ["1m", "7m"])
def test_only_a_whole_multiple_can_be_made(tf):
    with pytest.raises(UsageError, match=f"cannot make {tf} bars from 5m bars"):
        read(CLEAN, tf=tf)

import pickle

import numpy as np
import pytest

from onbar.core.errors import DataError, UsageError
from onbar.market import Bars, Timeframe
from tests.market.samples import BARS, HEADER, ms, rows_of

COLUMNS = {name: [bar[index] for bar in BARS] for index, name in enumerate(HEADER)}


def make(**changes):
    return Bars(**{**COLUMNS, "timeframe": "5m", "symbol": "XY", **changes})


def test_columns_and_slices():
    bars = make()
    assert (len(bars), bars.time.dtype, bars.volume.dtype) == (12, np.int64, np.float64)
    assert (bars.close_time - bars.time == 300_000).all()
    part = bars[2:-3]
    assert (rows_of(part), part.symbol, part.timeframe) == (BARS[2:-3], "XY", "5m")
    assert len(part.close_time) == 7
    assert repr(bars[:2]) == "<Bars XY 2 x 5m from 2024-03-13T12:40:00Z to 2024-03-13T12:45:00Z>"
    assert repr(bars[:0]) == "<Bars XY 0 x 5m>"


@pytest.mark.parametrize("key", [0, "close", slice(None, None, -1), slice(None, None, 2)])
def test_only_a_plain_slice_keeps_the_timeframe_true(key):
    with pytest.raises(TypeError, match="slice"):
        make()[key]


def test_bars_cannot_change_after_they_were_checked():
    close = np.array(COLUMNS["close"])
    bars = make(close=close)
    close[0] = np.nan
    for copy in (bars, bars[:], pickle.loads(pickle.dumps(bars))):
        assert rows_of(copy) == BARS
        with pytest.raises(ValueError, match="read-only"):
            copy.close[0] = 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"time": COLUMNS["time"][::-1]}, "bar 1 .* not later"),
        ({"time": [time * 1000 for time in COLUMNS["time"]]}, "not whole epoch milliseconds"),
        ({"time": [time + 0.5 for time in COLUMNS["time"]]}, "not whole epoch milliseconds"),
        ({"time": ["2024-03-13"] * 12}, "from_frame"),
        ({"close": [1.0]}, "close must be a column of 12"),
        ({"open": ["x"] * 12}, "open must be a column of numbers"),
        ({"low": [np.nan] * 12}, "no finite low"),
        ({"high": [1] * 12}, "high below its low"),
    ],
)
def test_bad_columns_are_refused(changes, cause):
    with pytest.raises(DataError, match=cause):
        make(**changes)


@pytest.mark.parametrize(
    ("written", "name"),
    [("60m", "1h"), ("90m", "90m"), ("24h", "1d"), ("14d", "2w"), ("30d", "30d"), ("3mo", "3mo")],
)
def test_a_timeframe_is_named_in_its_largest_whole_unit(written, name):
    assert str(Timeframe.parse(written)) == name
    assert Timeframe.parse(written) == Timeframe.parse(name)


@pytest.mark.parametrize(
    "written", ["", "5", "m", "0m", "-5m", "1.5h", "1M", "5 m", "５m", "999999999w", 5, None]
)
def test_a_bad_timeframe_is_refused_with_the_accepted_forms(written):
    with pytest.raises(UsageError, match='such as "5m"'):
        Timeframe.parse(written)


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("2024-02-01", "2024-03-01"),
        ("2023-12-01", "2024-01-01"),
        ("2024-01-02 14:30", "2024-02-02 14:30"),
        ("2024-02-29 15:00", "2024-03-31 15:00"),
    ],
)
def test_a_month_closes_by_the_calendar(opens, closes):
    month = Timeframe.parse("1mo")
    assert month.close_times(np.array([ms(opens)])).tolist() == [ms(closes)]
    assert month.open_times(np.array([ms(closes)])).tolist() == [ms(opens)]


@pytest.mark.parametrize(
    ("tf", "time", "start"),
    [
        ("4h", "2024-03-13 11:59", "2024-03-13 08:00"),
        ("7m", "2024-03-13 00:08", "2024-03-13 00:07"),
        ("1w", "2024-03-17 23:59", "2024-03-11"),
        ("1w", "1969-12-31", "1969-12-29"),
        ("3mo", "2024-06-30", "2024-04-01"),
    ],
)
def test_period_starts(tf, time, start):
    assert Timeframe.parse(tf).period_starts(np.array([ms(time)])).tolist() == [ms(start)]


@pytest.mark.parametrize(
    ("long", "short", "fits"),
    [("6h", "5m", True), ("7m", "5m", False), ("1m", "5m", False), ("1mo", "1d", True), ("1mo", "1w", False)],
)
def test_multiples(long, short, fits):
    assert Timeframe.parse(long).is_multiple_of(Timeframe.parse(short)) is fits

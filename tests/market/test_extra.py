"""Columns beyond a bar's own, the tick size, and the second stock."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import onbar
from onbar.market.extra import find_column

NAN = float("nan")
FILE = """time,open,high,low,close,volume,Open Interest,Trades,note,mixed
2024-03-11T10:03Z,1,2,1,2,10,,4,d,4
2024-03-11T10:02Z,1,2,1,2,10,"1,300.5",3,c,x3
2024-03-11T10:00Z,1,2,1,2,10,100,1,a,1
2024-03-11T10:01Z,1,2,1,2,10,n/a,2,b,2
2024-03-11T10:01Z,1,2,1,2,10,n/a,2,b,2
2024-03-11T10:04Z,1,2,1,2,10,,,e,5
"""


def read(text=FILE, **options):
    return onbar.read_bars(io.BytesIO(text.encode()), **options)


def has(bars, expected):
    np.testing.assert_equal(dict(bars.extra), expected)


def test_columns_of_numbers_follow_their_rows():
    has(read(), {"Open Interest": [100, NAN, 1300.5, NAN, NAN], "Trades": [1, 2, 3, 4, NAN]})


def test_a_longer_bar_has_the_last_level_and_the_sum_of_a_count():
    for options in ({}, {"session": "10:00-16:00 UTC"}):
        bars = read(tf="2m", tick_size=0.25, **options)
        has(bars, {"Open Interest": [100, 1300.5, NAN], "Trades": [3, 7, NAN]})
        assert bars.tick_size == 0.25


def test_they_have_the_decimal_mark_of_the_prices():
    text = "date;open;high;low;close;oi\n2024-03-11;1,5;2;1;2;1.200\n2024-03-12;1,5;2;1;2;1.300\n"
    has(read(text, tz="Europe/Berlin"), {"oi": [1200, 1300]})


def test_slices_pickles_and_frames_keep_them():
    part = pickle.loads(pickle.dumps(read(tick_size=0.5)[1:3]))
    expected = {"Open Interest": [NAN, 1300.5], "Trades": [2, 3]}
    has(part, expected)
    assert part.tick_size == 0.5
    assert not part.extra["Trades"].flags.writeable
    assert list(part.to_frame()) == ["open", "high", "low", "close", "volume"]
    frame = part.to_frame(extra=True).assign(flag=[True, False], ratio=[np.inf, 1], at=pd.Timestamp(0))
    has(onbar.Bars.from_frame(frame), expected | {"flag": [1, 0], "ratio": [NAN, 1]})


def test_bars_that_were_pickled_without_them_have_none():
    old = object.__new__(onbar.Bars)
    old.__setstate__({k: v for k, v in vars(read()).items() if k not in ("extra", "tick_size")})
    assert (old[1:].extra, old.tick_size) == ({}, None)


def test_wrong_values_are_refused():
    with pytest.raises(onbar.DataError, match="oi must be a column of 1 values"):
        onbar.Bars([0], [1], [1], [1], [1], timeframe="1m", extra={"oi": [1, 2]})
    with pytest.raises(onbar.UsageError, match="--tick-size"):
        read(tick_size=0)


def test_a_name_matches_whatever_its_case_and_punctuation_unless_two_do():
    assert find_column(["Open Interest"], "openInterest") == "Open Interest"
    assert find_column(["Open Interest", "open-interest"], "open_interest") is None


@pytest.mark.parametrize("length", ["5m", "1d"])
def test_the_second_stock_moves_with_the_first(length):
    stock, peer = onbar.preset(f"equity-{length}"), onbar.preset(f"peer-{length}")
    assert np.array_equal(stock.time, peer.time)
    assert 0.6 < np.corrcoef(np.diff(np.log(stock.close)), np.diff(np.log(peer.close)))[0, 1] < 0.9

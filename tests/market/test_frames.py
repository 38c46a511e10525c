from decimal import Decimal

import pandas as pd
import pytest

from onbar.core.errors import DataError, UsageError
from onbar.market import Bars
from tests.market.samples import BARS, HEADER, ISO, TIMES, ms, read, rows_of, table, warnings_of

COLUMNS = pd.DataFrame(table(TIMES, header=None), columns=HEADER)
NAIVE = COLUMNS.set_index("time")
ZONED = NAIVE.tz_localize("UTC")
BY_TICKER = pd.concat({"AB": ZONED * 2, "XY": ZONED}, axis=1, names=["Ticker", "Price"]).rename(
    columns=str.title, level=1
)

FRAMES = {
    "zoned index": ZONED,
    "another zone": ZONED.tz_convert("America/New_York"),
    "unnamed index": ZONED.rename_axis(None),
    "index in seconds": ZONED.set_axis(ZONED.index.as_unit("s")),
    "index in nanoseconds": ZONED.set_axis(ZONED.index.as_unit("ns")),
    "time column": ZONED.reset_index(),
    "time column and a leftover index": ZONED.reset_index().set_axis(range(50_000, 50_012)),
    "unnamed index beside a date column": ZONED.rename_axis(None).assign(date=ZONED.index.date),
    "epochs": COLUMNS.assign(time=[bar[0] for bar in BARS]),
    "epoch index": NAIVE.set_axis([bar[0] for bar in BARS]),
    "text": COLUMNS.assign(time=ISO).astype(str),
    "categories": COLUMNS.assign(time=pd.Categorical(ISO)),
    "nullable types": ZONED.convert_dtypes(),
    "arrow types": ZONED.reset_index().convert_dtypes(dtype_backend="pyarrow"),
    "decimals": ZONED.map(Decimal),
    "capitals": ZONED.rename(columns=str.upper),
    "no names": pd.DataFrame(BARS),
    "newest first": ZONED[::-1],
    "lists in another column": ZONED.assign(tags=[["a"]] * len(ZONED)),
    "symbol in the index": pd.concat({"XY": ZONED}, names=["symbol"]),
    "yfinance": BY_TICKER[["XY"]].swaplevel(axis=1),
    "yfinance by ticker": BY_TICKER[["XY"]],
    "yfinance after reset_index": BY_TICKER[["XY"]].swaplevel(axis=1).reset_index(),
}


@pytest.mark.parametrize("shape", FRAMES)
def test_the_shape_of_a_frame_changes_nothing(shape):
    bars = Bars.from_frame(FRAMES[shape])
    assert (rows_of(bars), bars.timeframe, bars.warnings) == (BARS, "5m", ())


@pytest.mark.parametrize("frame", [NAIVE, COLUMNS, NAIVE.to_period("5min")])
def test_zoneless_times(frame):
    assert list(warnings_of(Bars.from_frame(frame))) == ["timezone_assumed"]
    assert Bars.from_frame(frame, tz="America/New_York").time[0] == ms("2024-03-13 16:40")


@pytest.mark.parametrize(
    "frame", [BY_TICKER, BY_TICKER.swaplevel(axis=1), pd.concat({"AB": ZONED * 2, "XY": ZONED})]
)
def test_two_tickers_need_one_chosen(frame):
    with pytest.raises(DataError, match="--symbol"):
        Bars.from_frame(frame)
    assert rows_of(Bars.from_frame(frame, symbol="XY")) == BARS
    assert rows_of(read(frame.to_parquet(), symbol="XY")) == BARS


def test_bars_and_their_frames_do_not_share_memory():
    frame = ZONED.copy()
    bars = Bars.from_frame(frame)
    frame.iloc[0, 0] = 1
    copy = bars.to_frame()
    assert list(copy.index) == list(ZONED.index)
    copy.iloc[0, 0] = 1
    assert rows_of(bars) == BARS


def test_empty_periods_of_a_resampled_frame_are_dropped():
    bars = Bars.from_frame(ZONED.drop(ZONED.index[3]).asfreq("5min"))
    assert rows_of(bars) == BARS[:3] + BARS[4:]
    assert "row 4" in warnings_of(bars)["rows_dropped"]


def test_one_row_needs_its_timeframe_or_a_frequency():
    with pytest.raises(DataError, match="timeframe="):
        Bars.from_frame(COLUMNS[:1])
    assert Bars.from_frame(COLUMNS[:1], timeframe="5m").close_time[0] == BARS[1][0]
    assert Bars.from_frame(ZONED.asfreq("5min")[:1]).timeframe == "5m"


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame(), "no bars"),
        (ZONED[:0], "no bars"),
        (ZONED.reset_index(drop=True), "no date or time column"),
        (ZONED.drop(columns="low"), "no low column"),
        (COLUMNS.assign(time=[*TIMES[:-1], pd.NaT]), "row 12"),
        (ZONED.assign(high=1), "row 1: the high"),
        (ZONED.assign(open=True), "is not a price"),
    ],
)
def test_a_bad_frame_is_refused(frame, cause):
    with pytest.raises(DataError, match=cause):
        Bars.from_frame(frame)


def test_only_a_frame_is_taken():
    with pytest.raises(UsageError, match="DataFrame, not Series"):
        Bars.from_frame(ZONED.close)

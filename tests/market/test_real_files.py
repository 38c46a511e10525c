import csv
import gzip
import json
from datetime import datetime

import pytest

from onbar.market import read_bars

TIMEFRAMES = {
    "alpaca_bars.json": "1m",
    "binance_spot_ms.csv": "1m",
    "binance_spot_us.csv": "1m",
    "cryptodatadownload.csv": "1d",
    "cryptodatadownload_2019_ampm.csv": "1h",
    "dukascopy_time_header.csv": "1h",
    "freqtrade_ccxt.json": "1h",
    "generic_bom_naive.csv": "1m",
    "mt4_header_added.csv": "1h",
    "ninjatrader.txt": "1m",
    "polygon_aggs_2bars.json": "1d",
    "stooq_intraday.txt": "1h",
    "tradingview_iso_z.csv": "1d",
    "utf16_bom.csv": "1d",
    "yahoo.csv": "1d",
    "yahoo_null_excel_resaved.csv": "1d",
    "yfinance_history.csv": "15m",
}


@pytest.mark.parametrize("name", TIMEFRAMES)
def test_an_export_reads_as_expected(shared, cli, name):
    expected = json.loads((shared / "data/exports/expected.json").read_text())[name]
    outcome = cli("data", shared / "data/exports" / name, *expected["options"], "--json")
    assert outcome.code == 0, outcome.err
    read = json.loads(outcome.out)
    assert (read["bars"], read["timeframe"]) == (expected["bars"], TIMEFRAMES[name])
    assert {field: read["first"][field] for field in expected["first"]} == expected["first"]
    assert read["last"]["close"] == expected["last_close"]
    # MetaTrader's broker opens each day at 22:05, so one bar a day follows another after 55 minutes.
    usual = {"timezone_assumed", "rows_dropped", *["irregular_bars"] * name.startswith("mt4")}
    assert {warning["code"] for warning in read["warnings"]} <= usual


def test_two_digit_years_need_no_option_when_the_column_decides(shared):
    path = shared / "data/exports/yahoo_null_excel_resaved.csv"
    assert read_bars(path).time.tolist() == read_bars(path, dayfirst=True).time.tolist()


@pytest.mark.parametrize(
    ("name", "timeframe"),
    [("aapl_15m", "15m"), ("eurusd_15m", "15m"), ("spy_1d", "1d"), ("spy_1m_2011-03", "1m")],
)
def test_every_value_of_a_long_series_is_exact(shared, name, timeframe):
    path = shared / f"data/markets/{name}.csv.gz"
    with gzip.open(path, "rt") as file:
        rows = list(csv.DictReader(file))
    bars = read_bars(path)
    assert bars.timeframe == timeframe
    assert bars.time.tolist() == [datetime.fromisoformat(row["time"]).timestamp() * 1000 for row in rows]
    for field in ("open", "high", "low", "close", "volume"):
        assert getattr(bars, field).tolist() == [float(row[field]) for row in rows]


@pytest.mark.parametrize(("tf", "rule"), [("1w", "W-MON"), ("1mo", "MS")])
def test_days_that_open_in_the_afternoon_stay_in_their_own_week_and_month(shared, tf, rule):
    path = shared / "data/markets/spy_1d.csv.gz"
    how = {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}
    expected = read_bars(path).to_frame().resample(rule, closed="left", label="left").agg(how).dropna()
    longer = read_bars(path, tf=tf).to_frame()
    assert list(longer.index) == list(expected.index)
    assert longer.to_numpy().tolist() == expected.to_numpy().tolist()

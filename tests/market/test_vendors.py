"""Each platform's layout, with invented prices."""

import json

import pytest

from tests.market.samples import ms, read, refusal, rows_of, warnings_of

MINUTES = [
    [ms("2024-03-01 09:30"), 1.0812, 1.0825, 1.0809, 1.0821, 312],
    [ms("2024-03-01 09:31"), 1.0821, 1.083, 1.0818, 1.0819, 287],
]
DAYS = [
    [ms("2024-03-13"), 1230.5, 1241.25, 1228, 1234.5, 29_200],
    [ms("2024-03-14"), 1235, 1250.75, 1233.1, 1248.2, 1_070_000],
]

MINUTE_FILES = {
    "MetaTrader 4": "2024.03.01,09:30,1.0812,1.0825,1.0809,1.0821,312\n"
    "2024.03.01,09:31,1.0821,1.0830,1.0818,1.0819,287\n",
    "MetaTrader 5": "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\r\n"
    "2024.03.01\t09:30:00\t1.0812\t1.0825\t1.0809\t1.0821\t312\t0\t4\r\n"
    "2024.03.01\t09:31:00\t1.0821\t1.0830\t1.0818\t1.0819\t287\t0\t5\r\n",
    "MetaTrader 5 with real volume": "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\n"
    "2024.03.01\t09:30:00\t1.0812\t1.0825\t1.0809\t1.0821\t31\t312\n"
    "2024.03.01\t09:31:00\t1.0821\t1.0830\t1.0818\t1.0819\t28\t287\n",
    "MetaTrader 5 chart": "2024.03.01 09:30,1.0812,1.0825,1.0809,1.0821,312,0\r\n"
    "2024.03.01 09:31,1.0821,1.0830,1.0818,1.0819,287,0\r\n".encode("utf-16"),
    "Databento": "ts_event,rtype,publisher_id,instrument_id,open,high,low,close,volume,symbol\n"
    "2024-03-01T09:30:00.000000000Z,33,1,42,1.081200000,1.082500000,1.080900000,1.082100000,312,6EH4\n"
    "2024-03-01T09:31:00.000000000Z,33,1,42,1.082100000,1.083000000,1.081800000,1.081900000,287,6EH4\n",
    "Databento in billionths": "ts_event,rtype,publisher_id,instrument_id,open,high,low,close,volume\n"
    "1709285400000000000,33,1,42,1081200000,1082500000,1080900000,1082100000,312\n"
    "1709285460000000000,33,1,42,1082100000,1083000000,1081800000,1081900000,287\n",
    "Databento JSON": '{"hd":{"ts_event":"1709285400000000000","rtype":33,"instrument_id":42},'
    '"open":"1081200000","high":"1082500000","low":"1080900000","close":"1082100000","volume":"312"}\n'
    '{"hd":{"ts_event":"1709285460000000000","rtype":33,"instrument_id":42},'
    '"open":"1082100000","high":"1083000000","low":"1081800000","close":"1081900000","volume":"287"}\n',
    "Finam": "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>\n"
    "EURUSD,1,20240301,093000,1.0812,1.0825,1.0809,1.0821,312\n"
    "EURUSD,1,20240301,093100,1.0821,1.0830,1.0818,1.0819,287\n",
    "HistData": "20240301 093000;1.0812;1.0825;1.0809;1.0821;312\n"
    "20240301 093100;1.0821;1.0830;1.0818;1.0819;287\n",
    "Sierra Chart": "Date, Time, Open, High, Low, Last, Volume, NumberOfTrades, BidVolume, AskVolume\n"
    "2024/3/1, 09:30:00, 1.0812, 1.0825, 1.0809, 1.0821, 312, 9, 12, 300\n"
    "2024/3/1, 09:31:00, 1.0821, 1.0830, 1.0818, 1.0819, 287, 8, 87, 200\n",
    "Interactive Brokers": ",date,open,high,low,close,volume,average,barCount\n"
    "0,20240301 04:30:00 US/Eastern,1.0812,1.0825,1.0809,1.0821,312,1.08,7\n"
    "1,20240301 04:31:00 US/Eastern,1.0821,1.0830,1.0818,1.0819,287,1.08,9\n",
    "OANDA": '{"instrument":"EUR_USD","granularity":"M1","candles":['
    '{"complete":true,"volume":312,"time":"2024-03-01T09:30:00.000000000Z",'
    '"mid":{"o":"1.0812","h":"1.0825","l":"1.0809","c":"1.0821"}},'
    '{"complete":true,"volume":287,"time":"2024-03-01T09:31:00.000000000Z",'
    '"mid":{"o":"1.0821","h":"1.0830","l":"1.0818","c":"1.0819"}}]}',
    "Kraken": '{"error":[],"result":{"ZEURZUSD":['
    '[1709285400,"1.0812","1.0825","1.0809","1.0821","1.0817","312",7],'
    '[1709285460,"1.0821","1.0830","1.0818","1.0819","1.0824","287",9]],"last":1709285460}}',
    "Alpha Vantage": '{"Meta Data":{"2. Symbol":"EURUSD","6. Time Zone":"US/Eastern"},"Time Series (1min)":{'
    '"2024-03-01 04:31:00":{"1. open":"1.0821","2. high":"1.0830","3. low":"1.0818","4. close":"1.0819",'
    '"5. volume":"287"},"2024-03-01 04:30:00":{"1. open":"1.0812","2. high":"1.0825","3. low":"1.0809",'
    '"4. close":"1.0821","5. volume":"312"}}}',
    "Yahoo chart": '{"chart":{"result":[{"meta":{"symbol":"EURUSD=X"},"timestamp":[1709285400,1709285460],'
    '"indicators":{"quote":[{"open":[1.0812,1.0821],"high":[1.0825,1.083],"low":[1.0809,1.0818],'
    '"close":[1.0821,1.0819],"volume":[312,287]}]}}],"error":null}}',
}
DAY_FILES = {
    "Investing.com": '\ufeff"Date","Price","Open","High","Low","Vol.","Change %"\n'
    '"03/14/2024","1,248.2","1,235.0","1,250.75","1,233.1","1.07M","1.11%"\n'
    '"03/13/2024","1,234.5","1,230.5","1,241.25","1,228.0","29.2K","-0.20%"',
    "Investing.com, older": '"Date","Price","Open","High","Low","Vol.","Change %"\n'
    '"Mar 14, 2024","1,248.2","1,235.0","1,250.75","1,233.1","1.07M","1.11%"\n'
    '"Mar 13, 2024","1,234.5","1,230.5","1,241.25","1,228.0","29.2K","-0.20%"\n',
    "Investing.com, German": '"Datum","Zuletzt","Eröffn.","Hoch","Tief","Vol.","+/- %"\n'
    '"14.03.2024","1.248,2","1.235,0","1.250,75","1.233,1","1,07M","1,11%"\n'
    '"13.03.2024","1.234,5","1.230,5","1.241,25","1.228,0","29,2K","-0,20%"\n',
    "Nasdaq.com": "Date,Close/Last,Volume,Open,High,Low\n"
    "03/14/2024,$1248.20,1070000,$1235.00,$1250.75,$1233.10\n"
    "03/13/2024,$1234.50,29200,$1230.50,$1241.25,$1228\n",
    "yfinance": "Price,Adj Close,Close,High,Low,Open,Volume\nTicker,XY,XY,XY,XY,XY,XY\nDate,,,,,,\n"
    "2024-03-13,1200,1234.5,1241.25,1228,1230.5,29200\n2024-03-14,1210,1248.2,1250.75,1233.1,1235,1070000\n",
    "yfinance by ticker": "Ticker,XY,XY,XY,XY,XY\nPrice,Open,High,Low,Close,Volume\nDate,,,,,\n"
    "2024-03-13,1230.5,1241.25,1228,1234.5,29200\n2024-03-14,1235,1250.75,1233.1,1248.2,1070000\n",
    "Yahoo page, pasted": "Date\tOpen\tHigh\tLow\tClose*\tAdj Close**\tVolume\n"
    "Mar 14, 2024\t1,235.00\t1,250.75\t1,233.10\t1,248.20\t1,210.00\t1,070,000\n"
    "Mar 14, 2024\t0.24 Dividend\n"
    "Mar 13, 2024\t1,230.50\t1,241.25\t1,228.00\t1,234.50\t1,200.00\t29,200\n",
    "Barchart": "Time,Open,High,Low,Last,Change,%Chg,Volume\n"
    "2024-03-14,1235,1250.75,1233.1,1248.2,13.7,+1.11%,1070000\n"
    "2024-03-13,1230.5,1241.25,1228,1234.5,-2.5,-0.20%,29200\n"
    '"Downloaded from Barchart.com as of 03-15-2024 09:15am CDT"\n',
    "NSE": '"Date ","series ","OPEN ","HIGH ","LOW ","PREV. CLOSE ","ltp ","close ","52W H ","VOLUME "\n'
    '"14-Mar-2024","EQ","1,235.00","1,250.75","1,233.10","1,234.50","1,249","1,248.20","1,300","10,70,000"\n'
    '"13-Mar-2024","EQ","1,230.50","1,241.25","1,228.00","1,237.00","1,234","1,234.50","1,300","29,200"\n',
    "quantmod": '"XY.Open","XY.High","XY.Low","XY.Close","XY.Volume","XY.Adjusted"\n'
    '"2024-03-13",1230.5,1241.25,1228,1234.5,29200,1200\n"2024-03-14",1235,1250.75,1233.1,1248.2,1070000,1210\n',
    "CoinMarketCap": "timeOpen;timeClose;timeHigh;name;open;high;low;close;volume;timestamp\n"
    '"2024-03-14T00:00:00.000Z";"2024-03-14T23:59:59.999Z";"2024-03-14T07:08:00.000Z";"2781";'
    '1235;1250.75;1233.1;1248.2;1070000;"2024-03-14T23:59:59.999Z"\n'
    '"2024-03-13T00:00:00.000Z";"2024-03-13T23:59:59.999Z";"2024-03-13T11:10:00.000Z";"2781";'
    '1230.5;1241.25;1228;1234.5;29200;"2024-03-13T23:59:59.999Z"\n',
}
TWO_TICKERS = (
    "Price,Close,Close,High,High,Low,Low,Open,Open,Volume,Volume\nTicker,AB,XY,AB,XY,AB,XY,AB,XY,AB,XY\n"
    "Date,,,,,,,,,,\n2024-03-13,5,1234.5,6,1241.25,4,1228,5,1230.5,1,29200\n"
    "2024-03-14,5,1248.2,6,1250.75,4,1233.1,5,1235,1,1070000\n"
)


@pytest.mark.parametrize("vendor", MINUTE_FILES)
def test_minute_bars(vendor):
    bars = read(MINUTE_FILES[vendor], tz="America/New_York" if vendor == "Alpha Vantage" else None)
    assert (rows_of(bars), bars.timeframe) == (MINUTES, "1m")
    assert ("columns_chosen" in warnings_of(bars)) == (vendor in ("MetaTrader 5 with real volume", "Kraken"))
    assert set(warnings_of(bars)) <= {"timezone_assumed", "columns_chosen"}


@pytest.mark.parametrize("vendor", DAY_FILES)
def test_daily_bars(vendor):
    bars = read(DAY_FILES[vendor])
    assert (rows_of(bars), bars.timeframe) == (DAYS, "1d")
    assert set(warnings_of(bars)) - {"rows_dropped"} == ({"columns_chosen"} if vendor == "NSE" else set())


@pytest.mark.parametrize(
    ("name", "stamps"),
    [
        ("Gmt time", ["13.03.2024 21:00:00.000", "13.03.2024 22:00:00.000"]),
        ("Local time", ["14.03.2024 00:00:00.000 GMT+0300", "14.03.2024 01:00:00.000 GMT+0300"]),
    ],
)
@pytest.mark.parametrize("tz", [None, "Asia/Tokyo"])
def test_dukascopy_names_its_zone(name, stamps, tz):
    rows = [f"{stamp},1.5,1.7,1.4,1.6,12.25\n" for stamp in stamps]
    bars = read(f"{name},Open,High,Low,Close,Volume\n" + "".join(rows), tz=tz)
    assert bars.time.tolist() == [ms("2024-03-13 21:00"), ms("2024-03-13 22:00")]
    assert not bars.warnings


def test_yfinance_with_two_tickers_needs_one_chosen():
    assert '"AB", "XY"; choose one with --symbol' in refusal(TWO_TICKERS)
    bars = read(TWO_TICKERS, symbol="xy")
    assert (rows_of(bars), bars.symbol) == (DAYS, "XY")


@pytest.mark.parametrize("order", [(0, 3, 2, 1, 4, 5), (0, 1, 4, 2, 3, 5)], ids=["Coinbase", "Bitfinex"])
def test_arrays_in_another_order_are_not_misread(order):
    assert "add a header" in refusal(json.dumps([[bar[index] for index in order] for bar in MINUTES]))


def test_tradestation_splits_the_volume_in_two():
    bars = read(
        '"Date","Time","Open","High","Low","Close","Up","Down"\n'
        "03/13/2024,09:35,5,6,4,5,100,20\n03/13/2024,09:40,5,6,4,5,7,8\n",
        stamp="close",
    )
    assert bars.time.tolist() == [ms("2024-03-13 09:30"), ms("2024-03-13 09:35")]
    assert "volume_missing" in warnings_of(bars)

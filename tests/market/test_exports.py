"""Habits of particular exports: packing, encodings, clocks and filler values."""

import io
import json
from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
import pytest

from onbar.core.errors import UsageError
from onbar.market.zones import shifted_zone
from tests.market.samples import (
    BARS,
    CLEAN,
    HEADER,
    ISO,
    TIMES,
    ms,
    read,
    refusal,
    rows_of,
    table,
    text,
    warnings_of,
)

ROWS = table(ISO)


def feather(compression):
    frame = pd.DataFrame(BARS, columns=["date", *HEADER[1:]])
    frame["date"] = pd.to_datetime(frame["date"], unit="ms", utc=True)
    frame.to_feather(file := io.BytesIO(), compression=compression)
    return file.getvalue()


def zstd(content):
    return pa.compress(content.encode(), "zstd", asbytes=True)


PACKED = {
    "zstd": zstd(CLEAN),
    "zstd in two frames": zstd(CLEAN[:100]) + zstd(CLEAN[100:]),
    **{f"Feather, {packing}": feather(packing) for packing in ("lz4", "zstd", "uncompressed")},
}


@pytest.mark.parametrize("form", PACKED)
def test_zstd_and_feather(form):
    assert rows_of(read(PACKED[form])) == BARS
    assert "truncated" in refusal(PACKED[form][:-30])
    assert "unpacks to more than 300 bytes" in refusal(PACKED[form], max_bytes=300)


def test_a_feather_file_of_one_huge_cell_is_not_unpacked():
    pd.DataFrame({"note": ["x" * 200_000]}).to_feather(file := io.BytesIO())
    assert "unpacks to more than" in refusal(file.getvalue(), max_bytes=100_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-32"])
def test_currency_signs_in_unicode(encoding):
    rows = [HEADER, *([row[0], *(f"£{price}" for price in row[1:5]), row[5]] for row in ROWS[1:])]
    assert rows_of(read(text(rows).encode(encoding))) == BARS


HEADERS = [
    ("cp1252", "Date,Open,High,Low,Close"),
    ("cp1252", "Date,Open (£),High (£),Low (£),Close (£)"),
    ("cp1252", "Datum,Eröffnung,Hoch,Tief,Schluss"),
    ("cp1252", "Data,Abertura,Máxima,Mínima,Fechamento"),
    ("cp1250", "Data,Otwarcie,Najwyższy,Najniższy,Zamknięcie"),
    ("cp1251", "ДАТА,ОТКР,МАКС,МИН,ЦЕНА"),
    ("gb18030", "日期,开盘,最高,最低,收盘"),
    ("cp932", "日付,始値,高値,安値,終値"),
]


@pytest.mark.parametrize(("encoding", "header"), HEADERS)
@pytest.mark.parametrize("separator", ",|")
def test_a_code_page_is_told_from_a_short_header(encoding, header, separator):
    for form in ["£{}", "¥{}", "{}\xa0€", "GB£{}"] if encoding == "cp1252" else ["{}"]:
        rows = [[f"2024-03-0{day}", *map(form.format, (5.25, 6.25, 4.25, day))] for day in (5, 6)]
        assert read(text([header.split(","), *rows], separator).encode(encoding)).close.tolist() == [5, 6]


def test_one_column_of_numbers_can_give_every_price():
    rows = [["2024-03-04 09:30", 1.25], ["2024-03-04 09:35", 1.5]]
    assert "--column" in refusal(rows)
    for header, name in ([["time", "rate"]], "rate"), ([], "2"):
        for separator in ",;":
            columns = dict.fromkeys(["open", "high", "low", "close"], name)
            bars = read(text([*header, *rows], separator), columns=columns)
            assert (bars.open.tolist(), bars.close.tolist()) == ([1.25, 1.5], [1.25, 1.5])


def test_a_stated_encoding():
    content = text(table(ISO, ["Дата", "Откр.", "Макс.", "Мин.", "Цена", "Объём"])).encode("cp866")
    assert "--encoding" in refusal(content)
    assert rows_of(read(content, encoding="cp866")) == BARS
    assert "is --encoding right" in refusal(content, encoding="utf-8")
    for unknown in ("klingon", "zlib"):
        with pytest.raises(UsageError, match="not a text encoding"):
            read(content, encoding=unknown)


@pytest.mark.parametrize(
    ("wall", "utc"),
    [
        # New York is on summer time by 18 March, and Europe is not.
        ("2024-03-18 00:00", "2024-03-17 21:00"),
        ("2024-01-15 00:00", "2024-01-14 22:00"),
        # New York's clocks change at 07:00Z, which is 09:00 on this clock.
        ("2024-03-10 08:00", "2024-03-10 06:00"),
        ("2024-03-10 10:00", "2024-03-10 07:00"),
    ],
)
def test_a_zone_with_a_shift(wall, utc):
    assert read(table([wall]), tz="America/New_York+7", timeframe="1m").time[0] == ms(utc)
    shown = datetime.fromisoformat(utc).replace(tzinfo=UTC).astimezone(shifted_zone("America/New_York+7"))
    assert f"{shown:%Y-%m-%d %H:%M}" == wall


def test_a_shifted_clock_repeats_its_own_hour():
    walls = [f"2024-11-03 {clock}" for clock in ("07:30", "08:00", "08:30", "08:00", "08:30", "09:00")]
    bars = read(table(walls), tz="America/New_York+7")
    assert bars.time.tolist() == [ms("2024-11-03 04:30") + step * 1_800_000 for step in range(6)]


@pytest.mark.parametrize(("tz", "utc"), [("UTC+5:30", "06:30"), ("UTC-3", "15:00"), ("Etc/GMT+3", "15:00")])
def test_fixed_offsets(tz, utc):
    assert read(table(["2024-07-01 12:00"]), tz=tz, timeframe="1m").time[0] == ms(f"2024-07-01 {utc}")


@pytest.mark.parametrize("tz", ["Asia/Tokyo+20", "America/New_Yrok+7", "Etc/GMT+13", "UTC+99"])
def test_a_bad_shift(tz):
    with pytest.raises(UsageError):
        read(CLEAN, tz=tz)


@pytest.mark.parametrize(
    ("written", "price"), [(6_673_500, 0.0066735), (21_500, 0.0000215), (39_012, 39_012), (620_010, 620_010)]
)
def test_databento_prices_in_billionths(written, price):
    rows = [["ts_event", "rtype", *HEADER[1:]], *([bar[0] * 10**6, 33, *[written] * 4, 1] for bar in BARS)]
    assert read(rows).close[0] == price


def test_thirty_seconds_are_not_taken_for_thousands():
    rows = [HEADER, *([time, "110'165", "111'015", "110", "110'315", 9] for time in ISO)]
    assert "32nds" in refusal(rows)
    assert read(rows, decimal="point").close[0] == 110_315
    assert read(text(rows).replace("'315", "'915")).close[0] == 110_915


def test_a_halt_that_keeps_its_close_is_dropped():
    bars = read([*ROWS[:3], [ISO[2], 0, 0, 0, 1205.5, 0], *ROWS[4:]])
    assert rows_of(bars) == BARS[:2] + BARS[3:]
    assert "row 4" in warnings_of(bars)["rows_dropped"]


def test_a_bar_that_is_still_forming_is_dropped():
    records = [{**dict(zip(HEADER, bar, strict=True)), "complete": bar != BARS[-1]} for bar in BARS]
    bars = read(json.dumps(records))
    assert rows_of(bars) == BARS[:-1]
    assert "not complete" in warnings_of(bars)["rows_dropped"]
    assert "not complete" in refusal(json.dumps(records[-1:]))


def test_a_volume_of_minus_one_is_unknown():
    bars = read([HEADER, *([*row[:5], -1.0] for row in ROWS[1:])])
    assert (bars.volume.tolist(), list(warnings_of(bars))) == ([0] * 12, ["volume_missing"])


def test_seventeen_digits_are_a_time_with_milliseconds():
    stamps = [(f"{time:%Y-%m-%d}", f"{time:%Y%m%d%H%M%S}000") for time in TIMES]
    assert rows_of(read(table(stamps, ["date", *HEADER]), tz="UTC")) == BARS
    last_instants = table(["20240304093459999", "20240304093959999"])
    assert read(last_instants, tz="Asia/Shanghai", stamp="close").time[0] == ms("2024-03-04 01:30")


def test_tradestation_is_known_to_stamp_at_the_close():
    rows = [[f"{time:%m/%d/%Y}", f"{time:%H:%M}", 5, 6, 4, 5, 1, 2] for time in TIMES]
    rows.insert(0, ["Date", "Time", "Open", "High", "Low", "Close", "Up", "Down"])
    assert "TradeStation" in warnings_of(read(rows))["stamp_doubtful"]
    assert "stamp_doubtful" not in warnings_of(read(rows, stamp="open"))


def test_ninjatrader_is_known_to_export_in_utc():
    content = text(table([f"{time:%Y%m%d %H%M%S}" for time in TIMES], None), ";")
    local = read(content, tz="America/Chicago", stamp="close")
    assert "--tz UTC --stamp close" in warnings_of(local)["timezone_doubtful"]
    [assumed] = read(content).warnings
    assert "NinjaTrader" in assumed.message
    assert not read(content, tz="UTC", stamp="close").warnings
    assert not read(content, tz="America/Chicago", stamp="open").warnings

"""One set of bars, saved in every container, encoding and shape of table."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zipfile
from datetime import timedelta

import pandas as pd
import pytest

from onbar.core.errors import DataError, UsageError
from onbar.market import read_bars
from tests.market.samples import (
    BARS,
    CLEAN,
    HEADER,
    ISO,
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
    workbook,
)

ROWS = table(ISO)
LINES = CLEAN.splitlines(keepends=True)
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS[1:]]
FRAME = pd.DataFrame(RECORDS).assign(time=lambda frame: pd.to_datetime(frame.time)).set_index("time")
NOTED = text([[*row, "Zürich €"] for row in ROWS])


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


SAME_BARS = {
    "clean": CLEAN,
    **{f"separator {separator!r}": text(ROWS, separator) for separator in (";", "\t", "|", " ", ", ", "   ")},
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "Ctrl-Z": CLEAN + "\x1a",
    **{name: NOTED.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    "cp1251": text(table(ISO, ["Дата", "Откр.", "Макс.", "Мин.", "Цена", "Объём"]), ";").encode("cp1251"),
    "Shift JIS": text(table(ISO, ["日時", "始値", "高値", "安値", "終値", "出来高"])).encode("cp932"),
    "title rows": 'Open, high and low of "ACME\n\nExported: 2024-03-14, 10:00\n' + CLEAN,
    "padded title rows": "Symbol,ACME,,,,\n,,,,,\n" + CLEAN,
    "several facts in a title row": "Symbol,ACME,Interval,5m,,\n" + CLEAN,
    "comments": "# from a script\n# 5 minutes\n" + CLEAN,
    "sep line": "sep=;\n" + text(ROWS, ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "blank rows": "\n".join(LINES) + " \n,,,,,\n\n",
    "empty rows to the end of the sheet": CLEAN + ",,,,,\r\n" * 1_000_000,
    "capitals": CLEAN.upper(),
    "columns reversed": [row[::-1] for row in ROWS],
    "extra columns": [["id", *HEADER, "RSI", "note"], *([7, *row, "", '"a, b\nc"'] for row in ROWS[1:])],
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "all quoted": [[f'"{cell}"' for cell in row] for row in ROWS],
    "each line one quoted cell": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "no header": ROWS[1:],
    "no header, a title": "ACME five minutes\n" + text(ROWS[1:]),
    "no header, a symbol": [["ACME", *row] for row in ROWS[1:]],
    "no header, a row count": [[10_000 + index, bar[0], *bar[1:]] for index, bar in enumerate(BARS)],
    "no header, thousands commas": text([[r[0], *(f"{n:,}" for n in r[1:])] for r in ROWS[1:]], "\t"),
    "no name for the times": table([f"{time:%Y%m%d %H:%M}Z" for time in TIMES], ["", *HEADER[1:]]),
    "newest first": [HEADER, *ROWS[:0:-1]],
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"a/bars.csv": CLEAN, "README.txt": "hello", "__MACOSX/a/._bars.csv": b"\0"}),
    "zipped workbook": zipped({"bars.xlsx": workbook(Sheet=ROWS)}),
    "JSON records": json.dumps(RECORDS, indent=1),
    "JSON with text for numbers": json.dumps([{k: str(v) for k, v in row.items()} for row in RECORDS]),
    "JSON in a wrapper": json.dumps({"status": "ok", "data": {"candles": RECORDS}}),
    "JSON arrays": json.dumps(BARS),
    "JSON arrays with a header": json.dumps(ROWS),
    "JSON columns": json.dumps({name: [row[name] for row in RECORDS] for name in HEADER}),
    "JSON pages": json.dumps([{"bars": RECORDS[:5]}, {"bars": RECORDS[5:]}]),
    "JSON with a comment": "// exported\n" + json.dumps(RECORDS),
    "JSON in a code fence": f"```json\n{json.dumps(RECORDS)}\n```",
    "JSON in UTF-16": json.dumps(RECORDS).encode("utf-16"),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON Lines of arrays": "\n".join(map(json.dumps, BARS)),
    **{
        f"pandas JSON {orient}": FRAME.to_json(orient=orient, date_format="iso")
        for orient in ("columns", "index", "split", "table")
    },
    "Parquet": FRAME.to_parquet(),
    "Parquet with an unnamed index": FRAME.rename_axis(None).to_parquet(),
    "xlsx": workbook(Sheet=ROWS),
    "xlsx with notes": workbook(Notes=[["Read me"]], Data=[["Title"], [], *([None, *row] for row in ROWS)]),
    "xlsx with CSV in column A": workbook(Sheet=[[line.strip()] for line in LINES]),
}
SAME_BARS_BUT_FOR_A_ROW = {
    "units row": [HEADER, ["UTC", "USD", "USD", "USD", "USD", "shares"], *ROWS[1:]],
    "totals row": [*ROWS, ["Total", 14_600, 14_700, 14_500, 14_650, 180_000]],
    "footer": CLEAN + "Source: ACME, 2024\n",
    "header repeated": [*ROWS[:5], HEADER, *ROWS[5:]],
    "header sorted to the bottom": [*ROWS[1:], HEADER],
    "bars above the header": [*ROWS[1:5], HEADER, *ROWS[5:]],
}


@pytest.mark.parametrize("form", SAME_BARS)
def test_the_form_of_a_file_changes_nothing(form):
    bars = read(SAME_BARS[form])
    assert (rows_of(bars), bars.timeframe, bars.warnings) == (BARS, "5m", ())


@pytest.mark.parametrize("form", SAME_BARS_BUT_FOR_A_ROW)
def test_a_row_that_is_no_bar_is_dropped_and_counted(form):
    bars = read(SAME_BARS_BUT_FOR_A_ROW[form])
    assert rows_of(bars) == BARS
    assert "dropped 1 row" in warnings_of(bars)["rows_dropped"]


@pytest.mark.parametrize(
    ("header", "stamp"),
    [
        (HEADER, lambda time: time),
        (HEADER, lambda time: time - timedelta(milliseconds=2)),
        (["date", *HEADER], lambda time: (time.date(), time.time())),
    ],
    ids=["one cell", "drifted", "two cells"],
)
def test_a_workbook_may_hold_typed_times(header, stamp):
    assert rows_of(read(workbook(Sheet=table(map(stamp, TIMES), header)))) == BARS


@pytest.mark.parametrize(
    "content",
    [
        workbook(AB=ROWS[:4], XY=ROWS),
        zipped({"AB.csv": text(ROWS[:4]), "XY.csv": CLEAN}),
        json.dumps({"bars": {"AB": RECORDS[:3], "XY": RECORDS}}),
    ],
    ids=["sheets", "archive members", "JSON keys"],
)
def test_symbol_chooses_among_several_tables(content):
    assert '"AB", "XY"; choose one with --symbol' in refusal(content)
    bars = read(content, symbol="XY")
    assert (rows_of(bars), bars.symbol) == (BARS, "XY")


def test_the_name_of_a_file_does_not_matter(tmp_path):
    path = tmp_path / "données (copy 2).JSON"
    path.write_bytes(gzip.compress(CLEAN.encode()))
    assert rows_of(read_bars(path)) == rows_of(read_bars(str(path))) == BARS


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert rows_of(read_bars("-")) == BARS


def test_an_open_text_file():
    assert rows_of(read_bars(io.StringIO(CLEAN))) == BARS


UNREADABLE = {
    "empty": (b"", "is empty"),
    "blank": (b"\xef\xbb\xbf \r\n\n", "is empty"),
    "header only": (LINES[0], "no bars"),
    "binary": (bytes(range(256)) * 9, "binary"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
    "prose": ("Too many requests.\n", 'begins "Too many requests."'),
    "web page": ("<!DOCTYPE html><html></html>", "web page"),
    "old workbook": (b"\xd0\xcf\x11\xe0" + bytes(600), ".xls"),
    "API error": ('{"error": "bad key"}', "bad key"),
    "empty JSON": ("[]", "no bars"),
    "deep JSON": ("[" * 100_000, "nested too deeply"),
    "JSON with a trailing comma": (json.dumps(RECORDS)[:-1] + ",]", "line 1, column"),
    "JSON with a key twice": (json.dumps(RECORDS).replace('"low"', '"low": 1, "low"', 1), "two different"),
    "no close": ([row[:4] + row[5:] for row in ROWS], "no close column"),
    "closes only": ([[row[0], row[4]] for row in ROWS], "open, high, low and close"),
    "no times": ([row[1:] for row in ROWS], "no date or time column"),
    "empty zip": (zipped({}), "archive is empty"),
    "archives in archives": (gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a")))), "unpack it"),
    "cut in a row": (CLEAN[:-12], "row 13 has 5 cells where 6 are expected: the file looks truncated"),
    "cut in a time": (CLEAN + "2024-03-1", "truncated"),
    "cut in a quoted cell": (text(SAME_BARS["all quoted"])[:-4], "truncated"),
    "cut UTF-16": (CLEAN.encode("utf-16")[:-1], "truncated"),
    "open quote": (CLEAN.replace(",1204.25", ',"1204.25'), "row 3 has a quote that is never closed"),
    "unquoted thousands": (CLEAN.replace("1204.25", "1,204.25"), "row 3 has 7 cells where 6"),
    "cell left out": (CLEAN.replace("1204.25,", ""), "row 3 has 5 cells where 6"),
    "columns move": ([*ROWS[:5], ["time", "close", "high", "low", "open", "volume"], *ROWS[5:]], "row 6"),
    **{
        f"cut {form}": (SAME_BARS[form][:-30], "truncated")
        for form in ("gzip", "zip", "Parquet", "xlsx", "JSON records", "JSON Lines")
    },
}


@pytest.mark.parametrize("fault", UNREADABLE)
def test_an_unreadable_file_gets_its_cause(fault):
    content, cause = UNREADABLE[fault]
    assert cause in refusal(content)


@pytest.mark.parametrize("form", ["gzip", "zip", "Parquet", "xlsx", "JSON records", "clean"])
def test_a_damaged_byte_never_gives_a_traceback(form):
    whole = SAME_BARS[form] if isinstance(SAME_BARS[form], bytes) else SAME_BARS[form].encode()
    refused = 0
    for place in range(0, len(whole), len(whole) // 25):
        try:
            read(whole[:place] + bytes([whole[place] ^ 0xA5]) + whole[place + 1 :])
        except DataError:
            refused += 1
    assert refused


@pytest.mark.parametrize("form", ["gzip", "bzip2", "xz", "zip", "xlsx", "Parquet"])
def test_unpacking_stops_at_the_limit(form):
    assert "unpacks to more than 300 bytes" in refusal(SAME_BARS[form], max_bytes=300)


def test_a_small_bomb_stops_long_before_the_limit():
    assert "unpacks to more than 64 MB" in refusal(gzip.compress(b"0" * 2**20) * 200)


def test_the_end_of_a_long_file_is_read_like_that_of_a_short_one():
    times = every("2024-03-13", 9000, minutes=1)
    content = text(table(times))
    bars = read(content + "Downloaded from ACME\n")
    assert rows_of(bars) == expected(times)
    assert "row 9002" in warnings_of(bars)["rows_dropped"]
    assert "row 9001 has 4 cells" in refusal(content[:-20])


@pytest.mark.parametrize(
    "stamp",
    [str, "{:%Y-%m-%dT%H:%M:%SZ}".format, lambda time: ms(str(time))],
    ids=["zoneless", "UTC", "epoch"],
)
def test_a_long_file_may_be_clean_at_its_top_only(stamp):
    times = every("2024-03-13", 6000, minutes=1)
    rows = table(map(stamp, times))
    assert rows_of(read(rows)) == expected(times)
    rows[-1][1] = f'"{rows[-1][1]:,}"'
    rows[-2][0] = f"{times[-2]:%d %b %Y %H:%M}" if stamp is str else rows[-2][0]
    assert rows_of(read(rows)) == expected(times)
    rows[-3][2] = ""
    assert 'row 5999: "" in "high"' in refusal(rows)


def test_an_error_names_the_file(tmp_path):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(DataError, match=r"empty\.csv: the file is empty"):
        read_bars(tmp_path / "empty.csv")
    with pytest.raises(UsageError, match=r"cannot read .*absent\.csv"):
        read_bars(tmp_path / "absent.csv")
    with pytest.raises(UsageError, match="is not a file"):
        read_bars(tmp_path)
    with pytest.raises(UsageError, match="from_frame"):
        read_bars(FRAME)

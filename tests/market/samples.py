"""Small files with known bars. Times here come from the standard library, never from the reader."""

import io
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest

from onbar.core.errors import DataError
from onbar.market import read_bars

HEADER = ["time", "open", "high", "low", "close", "volume"]


def ms(text):
    moment = datetime.fromisoformat(text)
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def every(start, count, **step):
    return [datetime.fromisoformat(start) + index * timedelta(**step) for index in range(count)]


def weekdays(start, count):
    return [day for day in every(start, count * 2 + 2, days=1) if day.weekday() < 5][:count]


def values(index):
    """Open, high, low, close and volume: all different, exact in binary, and above a thousand."""
    base = 1200 + index * 3
    return [base + 1.25, base + 4.5, base + 0.75, base + 2.5, 15_000 + index * index * 7]


def expected(times):
    return [[ms(str(time)), *values(index)] for index, time in enumerate(times)]


def table(times, header=HEADER):
    """A time that is a tuple fills several cells."""
    stamps = [time if isinstance(time, tuple) else (time,) for time in times]
    return [*([list(header)] if header else []), *([*stamp, *values(i)] for i, stamp in enumerate(stamps))]


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def read(content, **options):
    """From bytes, text, or rows of cells."""
    content = text(content) if isinstance(content, list) else content
    return read_bars(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def refusal(content, **options):
    with pytest.raises(DataError) as error:
        read(content, **options)
    return str(error.value)


def rows_of(bars):
    return [list(row) for row in zip(*(getattr(bars, name).tolist() for name in HEADER), strict=True)]


def warnings_of(bars):
    return {warning.code: warning.message for warning in bars.warnings}


# The 13th, so that no spelling of these is ambiguous.
TIMES = every("2024-03-13 12:40", 12, minutes=5)
ISO = [f"{time:%Y-%m-%dT%H:%M:%SZ}" for time in TIMES]
CLEAN = text(table(ISO))
BARS = expected(TIMES)

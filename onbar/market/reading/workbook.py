"""xlsx workbooks."""

import datetime as dt
import io
import warnings
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import openpyxl

from onbar.core.errors import DataError
from onbar.market.reading.delimited import table_of_text
from onbar.market.reading.header import TOP_ROWS, Header, find_header, no_bars_found, one_ticker, prices_named
from onbar.market.reading.options import Options
from onbar.market.reading.table import Table, cell_text, choose, column_of

Rows = list[list[Any]]

_EXCEL_DAY_ZERO = dt.datetime(1899, 12, 30)


def table_of_workbook(data: bytes, options: Options) -> Table:
    sheets, symbol = _read_sheets(data), options.symbol
    headers = {
        name: header
        for name, rows in sheets.items()
        if (header := find_header(_top(rows), options.numbers_in_bar))
    }
    # Sheets of notes and sums are no choice to put to the user.
    headers = {name: h for name, h in headers.items() if prices_named(h.names or []) >= 3} or headers
    if not headers:
        rows = max(sheets.values(), key=len, default=[])
        if any(rows) and all(len(row) <= 1 for row in rows):
            # CSV that was opened with the wrong separator lies whole in column A.
            return table_of_text(
                "\n".join(cell_text(row[0]) if row else "" for row in rows).encode(), options
            )
        raise no_bars_found(_top(rows))
    if len(headers) == 1:
        [(name, header)] = headers.items()
        return one_ticker(_table(sheets[name], header), header.tickers, symbol)
    name = choose(list(headers), symbol, "sheets of bars")
    return replace(one_ticker(_table(sheets[name], headers[name]), headers[name].tickers, None), symbol=name)


def _read_sheets(data: bytes) -> dict[str, Rows]:
    sheets = {}
    try:
        # openpyxl warns of styles and extensions that it leaves out; only values matter here.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                # Some programs state a smaller size than the sheet has, which would cut it short.
                sheet.reset_dimensions()
                sheets[sheet.title] = [_values(row) for row in sheet.iter_rows(values_only=True)]
    except Exception as error:  # A damaged workbook raises anything, from KeyError to an XML error.
        raise DataError(f"the workbook is truncated or damaged ({error}); save it again") from None
    return sheets


def _values(row: tuple[Any, ...]) -> list[Any]:
    values = [_to_the_second(v) if isinstance(v, dt.datetime | dt.time | dt.timedelta) else v for v in row]
    while values and values[-1] is None:
        values.pop()
    return values


def _to_the_second(value: dt.datetime | dt.time | dt.timedelta) -> dt.datetime | dt.time:
    """A time is stored as a fraction of a day, so one filled down a column drifts to 09:29:59.998."""
    if isinstance(value, dt.timedelta):
        value = (_EXCEL_DAY_ZERO + value).time()
    moment = value if isinstance(value, dt.datetime) else dt.datetime.combine(_EXCEL_DAY_ZERO, value)
    rounded = (moment + dt.timedelta(milliseconds=500)).replace(microsecond=0)
    return rounded if isinstance(value, dt.datetime) else rounded.time()


def _top(rows: Rows) -> list[list[str]]:
    return [[cell_text(value) for value in row] for row in rows[:TOP_ROWS]]


def _table(rows: Rows, header: Header) -> Table:
    numbered = [(number, row) for number, row in enumerate(rows, 1) if row and number > header.first_row]
    padded = list(zip_longest(header.names or [], *(row for _, row in numbered)))
    return Table(
        header.names and [cells[0] or "" for cells in padded],
        [column_of(cells[1:]) for cells in padded],
        np.array([number for number, _ in numbered], dtype=np.int64),
    )

"""CSV and its relatives. pyarrow reads a file whose rows are all alike; the csv module reads the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.csv

from onbar.core.errors import DataError
from onbar.market.reading.clean_types import clean_types
from onbar.market.reading.header import (
    TOP_ROWS,
    Header,
    find_header,
    holds_numbers,
    no_bars_found,
    one_ticker,
    prices_named,
)
from onbar.market.reading.names import time_of
from onbar.market.reading.options import Options
from onbar.market.reading.table import Column, Table

# The first wins a tie, since commas and spaces also stand inside numbers.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_TOP_BYTES = 2**18
_FILLING = b",;|\t \r\n"
_LINE_END = re.compile(rb"\r?\n|\r")
_CUT_IN_QUOTES = re.compile(rb'(?:[^"]*+"[^"]*+")*+[^"]*[,;\t|]"[^"]*+')
_CLOCK = re.compile(r"\d\d?:\d\d\S*")


def table_of_text(data: bytes, options: Options) -> Table:
    numbers = options.numbers_in_bar
    lines = data[:_TOP_BYTES].splitlines(keepends=True)[:TOP_ROWS]
    start = b"".join(lines)
    present = [separator for separator in _SEPARATORS if separator == "," or separator.encode() in start]
    tops = {separator: _top_rows(lines, separator) for separator in present}
    separator = max(tops, key=lambda separator: _fit(tops[separator], numbers))
    top = tops[separator]
    header = find_header(top, numbers)
    if header is None:
        if data.lstrip().startswith(b'"') and all(len(row) <= 1 for row in tops[","]):
            # A spreadsheet that opened the file with the wrong separator saves each line as one quoted cell.
            unquoted = "\n".join("".join(row) for _, row in _records(data, ",", 0)).encode()
            if unquoted.count(b'"') * 2 < data.count(b'"'):
                return table_of_text(unquoted, options)
        raise no_bars_found(top)
    body = memoryview(data)[sum(map(len, lines[: header.first_row])) : _end_of_rows(data)]
    bars = [row for row in top[header.first_row :] if holds_numbers(row, numbers)]
    names = _names_of_all_columns(header, bars, separator)
    width = len(names) if names else Counter(map(len, bars or top[header.first_row :])).most_common(1)[0][0]
    if _CUT_IN_QUOTES.fullmatch(data[-_TOP_BYTES:].splitlines()[-1]) and not data.endswith((b"\n", b"\r")):
        raise DataError(f"row {_count_lines(data)} ends inside a quoted cell: the file looks truncated")
    # A short file stays text, so that a message can quote a cell exactly as it is written.
    types = clean_types(names, top[header.first_row :]) if names and len(body) > _TOP_BYTES else {}
    quotes = b'"' in data
    table = (
        (_read_even_rows(body, separator, width, header.first_row, quotes, types) if types else None)
        or _read_even_rows(body, separator, width, header.first_row, quotes, {})
        or _read_with_uneven_end(bytes(body), separator, width, header.first_row)
        or _read_uneven_rows(bytes(body), separator, width, header.first_row)
    )
    return one_ticker(replace(table, names=names, separator=separator), header.tickers, options.symbol)


def _end_of_rows(data: bytes) -> int:
    """A spreadsheet may save a million empty rows below the last bar."""
    if data[-100:].strip(_FILLING):
        return len(data)
    line_end = _LINE_END.search(data, len(data.rstrip(_FILLING)))
    return line_end.end() if line_end else len(data)


def _top_rows(lines: list[bytes], separator: str) -> list[list[str]]:
    """One row for each line, so that a stray quote in a title stays there."""
    texts = (line[:20_000].decode(errors="replace") for line in lines)
    if separator == " ":
        texts = (text.replace("\t", " ").strip() for text in texts)
    return [next(csv.reader([text], delimiter=separator, skipinitialspace=True), []) for text in texts]


def _fit(top: list[list[str]], numbers: int) -> tuple[bool, int, int]:
    bars = sum(len(row) > 1 and holds_numbers(row, numbers) for row in top)
    return bars > 0, max(map(prices_named, top), default=0), bars


def _names_of_all_columns(header: Header, bars: list[list[str]], separator: str) -> list[str] | None:
    names = header.names
    if names is None or not bars or any(len(row) != len(names) + 1 or not row[-1].strip() for row in bars):
        return names
    if separator == " ":
        # The space inside "2024-03-01 09:30" made two cells under one name.
        for index, cell in enumerate(bars[0]):
            if _CLOCK.fullmatch(cell) and any(map(time_of, names)):
                return [*names[:index], "time", *names[index:]]
    # R gives the column of row names no header cell.
    return names if any(map(time_of, names)) else ["", *names]


def _read_even_rows(
    body: memoryview, separator: str, width: int, skipped: int, quotes: bool, types: dict[int, pa.DataType]
) -> Table | None:
    if separator == " ":
        return None
    kinds = {str(index): types.get(index, pa.string()) for index in range(width)}
    try:
        read = pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(column_names=list(kinds), block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=kinds, null_values=[], check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    # An open quote swallows the lines below it.
    if quotes and read.num_rows != _count_lines(bytes(body)):
        return None
    return Table(None, read.columns, np.arange(read.num_rows, dtype=np.int64) + skipped + 1)


def _count_lines(text: bytes) -> int:
    ends = text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")
    return ends + (not text.endswith((b"\n", b"\r")))


def _read_with_uneven_end(body: bytes, separator: str, width: int, skipped: int) -> Table | None:
    """A long file that is cut off, or has a footer, need not be read slowly from its start."""
    cut = body.rfind(b"\n", 0, max(len(body) - _TOP_BYTES, 0)) + 1
    quotes = body.count(b'"', 0, cut)
    if not cut or quotes % 2:
        return None
    start = _read_even_rows(memoryview(body)[:cut], separator, width, skipped, quotes > 0, {})
    if start is None:
        return None
    end = _read_uneven_rows(body[cut:], separator, width, skipped + len(start))
    columns = zip(start.columns, end.columns, strict=True)
    joined = [pa.chunked_array([*first.chunks, *last.chunks]) for first, last in columns]
    return Table(None, joined, np.concatenate([start.rows, end.rows]))


def _read_uneven_rows(body: bytes, separator: str, width: int, skipped: int) -> Table:
    if separator == " ":
        body = b"\n".join(line.replace(b"\t", b" ").strip() for line in body.splitlines())
    lines: list[int] = []
    short: list[tuple[int, list[str]]] = []
    pieces: list[list[Column]] = [[] for _ in range(width)]
    filled = np.zeros(width)
    records = _records(body, separator, skipped)
    # In batches, since a Python string for each cell of a large file would take gigabytes.
    while batch := list(islice(records, 50_000)):
        for line, row in batch:
            lines.append(line)
            if len(row) < width:
                short.append((line, row))
            elif len(row) > width and "".join(row[width:]).strip() and holds_numbers(row):
                raise DataError(
                    f"row {line} has {len(row)} cells where {width} are expected; "
                    f"a value that holds the separator {separator!r} must be in quotes"
                )
        columns = zip_longest(*(row for _, row in batch), [""] * width, fillvalue="")
        for index, cells in enumerate(islice(columns, width)):
            pieces[index].append(pa.array(cells[:-1], pa.string()))
            filled[index] += len(cells) - cells.count("")
    for line, row in short:
        # Spreadsheets leave out empty cells at a row's end, but those are in columns that are seldom filled.
        cut_off = line == lines[-1] and row[0][:1].isdigit() and not body.endswith((b"\n", b"\r"))
        usually_filled = filled[len(row) :].max() >= (len(lines) - len(short)) * 0.9 > 0
        if usually_filled and (cut_off or holds_numbers(row)):
            cause = "the file looks truncated" if line == lines[-1] else "a value is missing"
            raise DataError(f"row {line} has {len(row)} cells where {width} are expected: {cause}")
    columns_read = [pa.chunked_array(piece, pa.string()) for piece in pieces]
    return Table(None, columns_read, np.array(lines, dtype=np.int64))


def _records(body: bytes, separator: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts."""
    text = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", errors="replace", newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _swallows_a_bar(row, separator):
                raise csv.Error
            if row:
                yield skipped + line, row
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(f"row {skipped + line} has a quote that is never closed, or a huge cell") from None


def _swallows_a_bar(row: list[str], separator: str) -> bool:
    return any(holds_numbers(line.split(separator)) for cell in row for line in cell.splitlines()[1:])

"""Finds the header, and the first bar, among the top rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from onbar.core.errors import DataError
from onbar.market.reading.names import price_of, symbol_rank, time_of
from onbar.market.reading.table import Table, choose

Row = Sequence[str]

TOP_ROWS = 200
_NUMBER = re.compile(
    r"""["'=\s]*[-+−(]?(?:[A-Z]{0,3}[^\w\s.,;|]|[A-Z]{3})?\s?-?"""
    r"""[.,]?\d+(?:[.,]\d+|['’ \u00a0\u202f]\d{3}(?!\d))*(?:[eE][-+]?\d+)?"""
    r"""\s?(?:[^\w\s.,;|]|[A-Za-z]{1,3})?["'\s]*"""
)
DATE = re.compile(
    r"\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4}|\d[-/. ]+[^\W\d]{3,9}[-/., ]+\d\d|[^\W\d]{3} \d\d?,? \d{4}"
)


@dataclass(frozen=True)
class Header:
    names: list[str] | None
    tickers: list[str]
    """Each column's symbol, where a second header row gives them."""
    first_row: int
    """The index of the first row below the header."""


def holds_numbers(row: Row, least: int = 3) -> bool:
    return sum(len(cell) < 60 and _NUMBER.fullmatch(cell) is not None for cell in row) >= least


def prices_named(row: Row) -> int:
    return len({found.price for cell in row if (found := price_of(cell))})


def find_header(top: Sequence[Row], numbers: int) -> Header | None:
    """None where the rows hold neither a header nor a bar, which has at least that many `numbers`."""
    named = None
    for index, row in enumerate(top):
        # A title may say "open, high, low" too, so the header is the last row that names the most prices.
        if prices_named(row) >= (3 if named is None else prices_named(top[named])):
            named = index
        elif named is not None and _is_bar(row, numbers):
            break
    if named is not None:
        # Sorting a sheet, or joining two files, can leave bars above the header.
        for index, row in enumerate(top[:named]):
            if len(_filled(row)) >= 5 and _is_bar(row, numbers) and _is_dated_like(row, top[named]):
                return Header([cell.strip() for cell in top[named]], [], index)
        return _with_tickers(top, named)
    # pandas writes 0,1,2,… above columns that have no names.
    first = next(
        (index for index, row in enumerate(top) if _is_bar(row, numbers) and not _counts_up(row)), None
    )
    if first is None:
        return None
    above = next((row for row in reversed(top[:first]) if _filled(row)), [])
    is_header = len(_filled(above)) >= max(len(_filled(top[first])) - 1, 2) and not _counts_up(above)
    return Header([cell.strip() for cell in above] if is_header else None, [], first)


def one_ticker(table: Table, tickers: Sequence[str], wanted: str | None) -> Table:
    """Keeps the columns of one symbol, and those that belong to none."""
    known = list(dict.fromkeys(filter(None, tickers)))
    if not known or table.names is None:
        return table
    symbol = choose(known, wanted)
    owners = zip_longest(range(len(table.columns)), tickers[: len(table.columns)], fillvalue="")
    keep = [int(index) for index, ticker in owners if ticker in ("", symbol)]
    names = [table.names[index] for index in keep]
    return replace(table, names=names, columns=[table.columns[index] for index in keep], symbol=symbol)


def no_bars_found(top: Sequence[Row]) -> DataError:
    first = next((" ".join(_filled(row)) for row in top if _filled(row)), None)
    if first is None:
        return DataError("the file is empty")
    return DataError(
        f'found no bars: they need a time and open, high, low and close columns, and it begins "{first[:80]}"'
        "; if one column is all of those prices, name it for each with --column, as in --column open=2"
    )


def _with_tickers(top: Sequence[Row], named: int) -> Header:
    """pandas writes two-level columns as a row of names, a row of tickers and a row for the index's name."""
    names = [cell.strip() for cell in top[named]]
    for index in (named + 1, named - 1):
        row = [cell.strip() for cell in top[index]] if 0 <= index < len(top) else []
        if not row or (row[0] and symbol_rank(row[0]) is None) or not _filled(row[1:]):
            continue
        repeats = len(names) - len(set(names)) >= 3
        if not repeats and (not row[0] or len(set(_filled(row[1:]))) > 1):
            continue
        if not row[0] and holds_numbers(row):
            continue
        first_row = max(index, named) + 1
        below = top[first_row] if first_row < len(top) else []
        index_named = len(_filled(below)) == 1 and time_of(below[0]) is not None
        # yfinance calls the row of names "Price".
        corner = "" if names[0] == "Price" and prices_named(names[1:]) == 4 else names[0]
        names = [below[0].strip() if index_named else corner, *_spread(names[1:])]
        tickers = _spread([*row[1:], *[""] * (len(names) - len(row))])
        return Header(names, ["", *tickers], first_row + index_named)
    return Header(names, [], named + 1)


def _spread(cells: Row) -> list[str]:
    """A merged cell has its text in its first column only."""
    spread: list[str] = []
    for cell in cells:
        spread.append(cell or (spread[-1] if spread else ""))
    return spread


def _is_bar(row: Row, numbers: int) -> bool:
    return holds_numbers(row, numbers) or (len(_filled(row)) >= 5 and DATE.match(row[0].strip()) is not None)


def _is_dated_like(row: Row, names: Row) -> bool:
    cells = [cell.strip() for cell, name in zip(row, names, strict=False) if time_of(name)]
    return any(DATE.match(cell) or re.match(r"\d{8}", cell) for cell in cells)


def _counts_up(row: Row) -> bool:
    cells = _filled(row)
    return bool(cells) and cells == [str(number) for number in range(len(cells))]


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]

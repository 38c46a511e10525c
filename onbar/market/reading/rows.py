"""Picks out the rows that are one symbol's bars, and reads their numbers."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.columns import PRICES, Values
from onbar.market.reading.extra_columns import read_extra
from onbar.market.reading.header import prices_named
from onbar.market.reading.layout import Layout
from onbar.market.reading.names import price_of, words_of
from onbar.market.reading.numbers import NumberReader
from onbar.market.reading.options import Options
from onbar.market.reading.table import (
    Mask,
    Table,
    as_text,
    choose,
    counted,
    distinct,
    is_text,
    matches,
    matching,
    sample,
)
from onbar.market.reading.volumes import read_volumes

_SUMMARY = r"(?i)^(grand |sub)?(totals?|sum|summe|gesamt|average|avg|mean|min|max|count|highest|lowest)\b"
_FOOTER_ROWS = 10
_NANO = 1e9
_THIRTY_SECONDS = r"^\d{1,3}(['’]([0-2]\d|3[01])\d?)?$"
_COMPLETE = {"complete", "completed", "iscomplete", "isclosed", "isfinal", "confirm", "confirmed"}


def read_rows(
    table: Table, layout: Layout, options: Options, notices: list[Notice]
) -> tuple[Table, list[Values], dict[str, Values]]:
    """The table cut down to one symbol's bars; their open, high, low, close and volume; and other numbers."""
    numbers = NumberReader(table, options.decimal_mark)
    prices = numbers.read(layout.prices)
    notices += numbers.notices
    keep, dropped = _rows_with_prices(table, layout, prices)
    if not keep.any():
        raise DataError("it has a header but no bars: no row has prices")
    symbol, of_symbol = _rows_of_symbol(table, layout, keep, options.symbol)
    keep &= of_symbol
    if (dropped := dropped & of_symbol).any():
        notices.append(Notice("rows_dropped", f"dropped {counted(table.rows[dropped])} with no prices"))
    if (forming := keep & _still_forming(table)).any():
        keep &= ~forming
        if not keep.any():
            raise DataError("it marks every bar as not complete; fetch it again when they have closed")
        message = f"dropped {counted(table.rows[forming], 'bar')} that the file marks as not complete"
        notices.append(Notice("rows_dropped", message))
    mark = options.decimal_mark or numbers.mark
    if not keep.all():
        table, prices = table.only(keep), [values[keep] for values in prices]
    table = replace(table, symbol=symbol)
    if options.decimal is None:
        _refuse_thirty_seconds(table, layout)
    for column, values in zip(layout.prices, prices, strict=True):
        if not np.isfinite(values).all():
            raise table.fault(column, ~np.isfinite(values), "is not a price; correct or remove that row")
    if _has_fixed_point_prices(table, prices):
        prices = [values / _NANO for values in prices]
    volume = read_volumes(table, layout, prices, NumberReader(table, options.decimal_mark, mark), notices)
    return table, [*prices, volume], read_extra(table, layout, volume, options.decimal_mark, mark)


def _rows_with_prices(table: Table, layout: Layout, prices: list[Values]) -> tuple[Mask, Mask]:
    """The rows to keep, and those of the rest that are not simply blank."""
    keep = ~np.logical_and.reduce([np.isnan(values) for values in prices])
    if not keep.all():
        # Prices in a spelling that was not understood are an error, not a row without prices.
        rest = table.only(~keep)
        _refuse_other_headers(rest, layout)
        cells = [as_text(rest.columns[column]) for column in layout.prices]
        digits = np.sum(
            [matches(text, r"\d") & ~matches(text, r"(?i)dividend|split") for text in cells], axis=0
        )
        keep[~keep] = (digits > 0) & matches(as_text(rest.columns[layout.time]), r"^\W*(\w+,? ){0,2}\d")
    keep &= ~_filled_with_zeros(prices)
    footer = slice(max(len(table) - _FOOTER_ROWS, 0), None)
    has_time = matches(as_text(table.columns[layout.time][footer]), r"^\W*\d|\d:\d\d|\d{4}$")
    labelled = np.any([matches(as_text(column[footer]), _SUMMARY) for column in table.columns], axis=0)
    complete = np.all([~np.isnan(values[footer]) for values in prices], axis=0)
    keep[footer] &= has_time | (complete & ~labelled)
    dropped = ~keep
    if dropped.any():
        dropped[~keep] = np.any(
            [matches(as_text(column), ".") for column in table.only(~keep).columns], axis=0
        )
    return keep, dropped


def _refuse_other_headers(rest: Table, layout: Layout) -> None:
    """Files that were joined repeat their header, which is harmless unless the columns move."""
    for column, role in zip(layout.prices, PRICES, strict=True):
        named = price_of(rest.names[column]) if rest.names else None
        price = named.price if named else role
        texts, which = distinct(as_text(rest.columns[column]))
        moved = np.array([(found := price_of(text)) is not None and found.price != price for text in texts])
        if moved.any():
            cells = [as_text(other[int(moved[which].argmax()) :][:1])[0].as_py() for other in rest.columns]
            if prices_named(cells) >= 3:
                problem = "begins a second table with its columns in another order; read the tables apart"
                raise rest.fault(column, moved[which], problem)


def _filled_with_zeros(prices: list[Values]) -> Mask:
    """Some vendors fill a halt with zeros, or all but its close. In a series near zero, they are real."""
    zeros: Mask = (prices[1] == 0) & (prices[2] == 0)
    if not zeros.any():
        return zeros
    others = ~zeros & np.isfinite(prices[2])
    lows = prices[2][others]
    usual_move = np.median(np.abs(np.diff(lows))) if len(lows) > 1 else 0
    return zeros & (not len(lows) or lows.min() > usual_move)


def _rows_of_symbol(table: Table, layout: Layout, bars: Mask, wanted: str | None) -> tuple[str, Mask]:
    everything = np.ones(len(table), np.bool_)
    texts, which = (
        distinct(as_text(table.columns[layout.symbol])) if layout.symbol is not None else ([], None)
    )
    present = [] if which is None else [texts[index] for index in np.flatnonzero(np.bincount(which[bars]))]
    symbols = list(filter(None, present))
    if layout.symbol is None or which is None or not symbols:
        return (choose([table.symbol], wanted) if table.symbol else wanted or ""), everything
    # A --symbol that chose a sheet or an archive member need not be in the symbol column too.
    if wanted and matching([table.symbol], wanted) and not matching(symbols, wanted):
        wanted = None
    if len({unicodedata.normalize("NFKC", symbol).casefold() for symbol in symbols}) == 1:
        return choose(symbols[:1], wanted), everything
    symbol = choose(symbols, wanted)
    if "" in present:
        raise table.fault(
            layout.symbol, bars & (which == texts.index("")), "names no symbol, in a file of several"
        )
    return symbol, which == texts.index(symbol)


def _has_fixed_point_prices(table: Table, prices: list[Values]) -> bool:
    """Databento writes prices in billionths unless it is asked for decimals."""
    names = {name.removeprefix("hd ") for name in table.names or ()}
    if "ts_event" not in names or not names & {"rtype", "publisher_id"}:
        return False
    if any((values % 1).any() for values in prices):
        return False
    # Real prices can be whole too, as an index future's are. They stay under a million, and they are not
    # all multiples of 500, which is the finest tick (0.0000005) in billionths.
    return bool(np.abs(prices).max() >= 1e6) or not any((values % 500).any() for values in prices)


def _refuse_thirty_seconds(table: Table, layout: Layout) -> None:
    """A bond's 110'165 is 110 and 16.5/32, but a Swiss 110'165 is a whole number."""
    columns = [table.columns[column] for column in layout.prices]
    cells = [cell for column in columns if is_text(column) for cell in sample(column)]
    if any(re.search("['’]", cell) for cell in cells) and all(
        matches(as_text(column), _THIRTY_SECONDS).all() for column in columns
    ):
        problem = (
            "may be in 32nds, as bonds are quoted; export the prices as decimals, "
            "or if the apostrophe marks thousands, pass --decimal point"
        )
        marked = {column: matches(as_text(table.columns[column]), "['’]") for column in layout.prices}
        column = next(column for column in marked if marked[column].any())
        raise table.fault(column, marked[column], problem)


def _still_forming(table: Table) -> Mask:
    """An API may end with the bar in progress, and flag it. Its prices are not final."""
    for name, column in zip(table.names or (), table.columns, strict=False):
        if "".join(words_of(name)) in _COMPLETE:
            text = as_text(column)
            if matches(text, r"(?i)^(true|false|[01]|)$").all():
                return matches(text, r"(?i)^(false|0)$")
    return np.zeros(len(table), np.bool_)

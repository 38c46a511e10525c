"""Picks out the rows that are one symbol's bars, and reads their numbers."""

import unicodedata
from dataclasses import replace

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.bars import PRICES, Values
from onbar.market.reading.header import prices_named
from onbar.market.reading.layout import Layout
from onbar.market.reading.names import price_of, volume_rank
from onbar.market.reading.numbers import NumberReader, is_missing
from onbar.market.reading.options import Options
from onbar.market.reading.table import Mask, Table, as_text, choose, counted, distinct, matches, matching

_SUMMARY = r"(?i)^(grand |sub)?(totals?|sum|summe|gesamt|average|avg|mean|min|max|count|highest|lowest)\b"
_FOOTER_ROWS = 10
_NANO = 1e9


def read_rows(
    table: Table, layout: Layout, options: Options, notices: list[Notice]
) -> tuple[Table, list[Values]]:
    """The table with only its bars and with their symbol, and their open, high, low, close and volume."""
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
    mark = options.decimal_mark or numbers.mark
    if not keep.all():
        table, prices = table.only(keep), [values[keep] for values in prices]
    table = replace(table, symbol=symbol)
    for column, values in zip(layout.prices, prices, strict=True):
        if not np.isfinite(values).all():
            raise table.fault(column, ~np.isfinite(values), "is not a price; correct or remove that row")
    if _has_fixed_point_prices(table, prices):
        prices = [values / _NANO for values in prices]
    return table, [
        *prices,
        _volumes(table, layout, prices, NumberReader(table, options.decimal_mark, mark), notices),
    ]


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
    for column, price in zip(layout.prices, PRICES, strict=True):
        texts, which = distinct(as_text(rest.columns[column]))
        moved = np.array([(found := price_of(text)) is not None and found.price != price for text in texts])
        if moved.any():
            cells = [as_text(other[int(moved[which].argmax()) :][:1])[0].as_py() for other in rest.columns]
            if prices_named(cells) >= 3:
                problem = "begins a second table with its columns in another order; read the tables apart"
                raise rest.fault(column, moved[which], problem)


def _filled_with_zeros(prices: list[Values]) -> Mask:
    """Some vendors fill a halt with zeros. In a series that comes near zero, they are real."""
    zeros: Mask = np.logical_and.reduce([values == 0 for values in prices])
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
    # --symbol may have been used up in choosing a sheet or a file.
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
    is_databento = {"ts_event", "rtype"} <= {name.removeprefix("hd ") for name in table.names or ()}
    return (
        is_databento and all((values % 1 == 0).all() for values in prices) and np.abs(prices[1]).max() >= 1e7
    )


def _volumes(
    table: Table, layout: Layout, prices: list[Values], numbers: NumberReader, notices: list[Notice]
) -> Values:
    volume = None
    for column in _volume_columns(table, layout, notices):
        [values] = numbers.read([column])
        if table.names is None and column + 1 < len(table.columns) and _is_another_price(values, prices):
            continue
        blank = np.isnan(values)
        if table.names is None and blank.all():
            break
        faulty = (values < 0) | np.isinf(values)
        if blank.any():
            faulty |= blank & ~is_missing(table.columns[column])
        if faulty.any():
            raise table.fault(column, faulty, "is not a volume; correct or remove that row")
        # MetaTrader has a real volume of 0, and a count of ticks beside it.
        if volume is None or (values > 0).any():
            volume = values
        if (volume > 0).any() or table.names is None:
            break
    notices += numbers.notices
    if volume is None:
        notices.append(Notice("volume_missing", "there is no volume column, so every volume is 0"))
        return np.zeros(len(table))
    if (blank := np.isnan(volume)).any():
        notices.append(
            Notice(
                "volume_missing", f"the volume is blank, and was read as 0, in {counted(table.rows[blank])}"
            )
        )
        return np.where(blank, 0, volume)
    return volume


def _volume_columns(table: Table, layout: Layout, notices: list[Notice]) -> list[int]:
    if table.names is None:
        return list(range(layout.prices[-1] + 1, len(table.columns)))
    ranks = (volume_rank(name, layout.family, table.symbol) for name in table.names)
    ranked = sorted((rank, index) for index, rank in enumerate(ranks) if rank is not None)
    if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
        message = f"several columns could be the volume; {table.name(ranked[0][1])} was read"
        notices.append(Notice("columns_chosen", message))
    return [index for _, index in ranked]


def _is_another_price(values: Values, prices: list[Values]) -> bool:
    """With no header, a VWAP or an adjusted close may stand before the volume."""
    # A VWAP is 0 where nothing traded.
    traded = values > 0
    values, high, low, close = (column[traded] for column in (values, *prices[1:]))
    if len(values) < 2 or not (close > 0).all() or (not (values % 1).any() and (close % 1).any()):
        return False
    if ((low <= values) & (values <= high)).all():
        return True
    # An adjustment is a factor that seldom changes.
    ratio = values / close
    return bool(
        np.ptp(values) and ratio.max() < 1.5 and np.median(np.abs(np.diff(ratio)) / ratio[1:]) < 0.001
    )

"""Chooses the volume's column, and reads it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.columns import Values
from onbar.market.reading.layout import Layout
from onbar.market.reading.names import SIDES, price_of, volume_rank, words_of
from onbar.market.reading.numbers import NumberReader, is_missing
from onbar.market.reading.stated_columns import columns_chosen
from onbar.market.reading.table import Table, counted, listed

# Interactive Brokers, among others, writes this for a market that reports no volume.
_UNKNOWN = -1
_ROWS_COMPARED = 200
_COLUMNS_COMPARED = 40


def read_volumes(
    table: Table, layout: Layout, prices: list[Values], numbers: NumberReader, notices: list[Notice]
) -> Values:
    if layout.volume is not None:
        parts = [_read(table, column, numbers) for column in layout.volume]
    else:
        parts = _chosen(table, layout, prices, numbers, notices)
    notices += numbers.notices
    if (blank := np.isnan(parts).any(axis=0)).any():
        message = f"the volume is blank or -1, and was read as 0, in {counted(table.rows[blank])}"
        notices.append(Notice("volume_missing", message))
    total = np.zeros(len(table))
    for part in parts:
        total += np.nan_to_num(part)
    return total


def _read(table: Table, column: int, numbers: NumberReader) -> Values:
    """NaN where the volume is not known."""
    [values] = numbers.read([column])
    return _checked(table, column, values)


def _checked(table: Table, column: int, values: Values) -> Values:
    faulty = ((values < 0) & (values != _UNKNOWN)) | np.isinf(values)
    if (blank := np.isnan(values)).any():
        faulty |= blank & ~is_missing(table.columns[column])
    if faulty.any():
        raise table.fault(
            column, faulty, "is not a volume; correct or remove that row, or pass --column volume=NAME"
        )
    return np.where(values == _UNKNOWN, np.nan, values)


def _chosen(
    table: Table, layout: Layout, prices: list[Values], numbers: NumberReader, notices: list[Notice]
) -> list[Values]:
    """The likeliest column's values, or nothing where there is none."""
    candidates = _candidates(table, layout)
    found = _first_filled(table, candidates, prices, numbers)
    rows = np.unique(np.linspace(0, len(table) - 1, _ROWS_COMPARED).astype(np.int64))
    spare = _spare_numbers(table, layout, rows, numbers)
    if found is None:
        unread = [table.names[column] for column in spare if table.names and table.names[column]]
        message = "there is no volume column, so every volume is 0"
        if unread:
            message += (
                f"; if it is among {listed(unread)}, pass --column volume=NAME, "
                "or a sum such as --column volume=Up+Down"
            )
        notices.append(Notice("volume_missing", message))
        return []
    column, volume = found
    some, high, low = volume[rows], prices[1][rows], prices[2][rows]
    for other, values in spare.items():
        if _is_turnover(some, values, high, low) and not _is_turnover(values, some, high, low):
            notices.append(columns_chosen(table, "volume", other, [column]))
            return [_read(table, other, numbers)]
    # A turnover beside the volume confirms it.
    confirmed = [other for other, values in spare.items() if _is_turnover(values, some, high, low)]
    rivals = [
        other
        for other in candidates[candidates.index(column) + 1 :]
        if other in spare
        and other not in confirmed
        and not np.array_equal(spare[other], some, equal_nan=True)
        and (not confirmed if table.names is None else not _is_a_part(table.names, other, column))
    ]
    if rivals:
        notices.append(columns_chosen(table, "volume", column, rivals))
    return [volume]


def _candidates(table: Table, layout: Layout) -> list[int]:
    """The likeliest first."""
    free = [column for column in range(len(table.columns)) if column not in layout.columns]
    if table.names is None:
        return [column for column in free if column > max(layout.prices)]
    ranks = {column: volume_rank(table.names[column], layout.family, table.symbol) for column in free}
    return [column for _, column in sorted((rank, at) for at, rank in ranks.items() if rank is not None)]


def _first_filled(
    table: Table, candidates: list[int], prices: list[Values], numbers: NumberReader
) -> tuple[int, Values] | None:
    found = None
    for column in candidates:
        [values] = numbers.read([column])
        if table.names is None:
            if column + 1 < len(table.columns) and _is_another_price(values, prices):
                continue
            return None if np.isnan(values).all() else (column, _checked(table, column, values))
        values = _checked(table, column, values)
        # MetaTrader has a real volume of 0, and a count of ticks beside it.
        if (values > 0).any():
            return column, values
        found = found or (column, values)
    return found


def _spare_numbers(
    table: Table, layout: Layout, rows: NDArray[np.int64], numbers: NumberReader
) -> dict[int, Values]:
    """These rows of each column that has no role yet and holds what could be volumes."""
    free = [
        column
        for column in range(len(table.columns))
        if column not in layout.columns and not (table.names and price_of(table.names[column]))
    ][:_COLUMNS_COMPARED]
    keep = np.zeros(len(table), np.bool_)
    keep[rows] = True
    few = replace(table, names=None, columns=[table.columns[column] for column in free]).only(keep)
    spare = {}
    for place, column in enumerate(free):
        try:
            [values] = NumberReader(few, None, numbers.mark).read([place])
        except DataError:
            continue
        if (values > 0).any() and not (values < 0).any():
            spare[column] = values
    return spare


def _is_turnover(money: Values, quantity: Values, high: Values, low: Values) -> bool:
    """Whether one column is the other times a price inside each bar."""
    traded = (money > 0) & (quantity > 0)
    if traded.sum() < max((money > 0).sum() * 0.9, 1) or (money == quantity)[traded].all():
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        price = money[traded] / quantity[traded]
    # The margin allows for a turnover that is rounded.
    return bool(np.mean((price >= low[traded] * 0.999) & (price <= high[traded] * 1.001)) >= 0.9)


def _is_a_part(names: list[str], other: int, chosen: int) -> bool:
    """Beside a plain "Volume", "BidVolume" is a part of it and no alternative to it."""
    sides = set(SIDES)
    return bool(sides & set(words_of(names[other]))) and not sides & set(words_of(names[chosen]))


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

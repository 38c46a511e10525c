"""Reads the named columns of numbers that have no role in a bar."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from onbar.core.errors import DataError
from onbar.market.columns import Values
from onbar.market.reading.layout import Layout
from onbar.market.reading.names import volume_rank
from onbar.market.reading.numbers import NumberReader, is_missing
from onbar.market.reading.table import Column, Table, is_text, sample


def read_extra(
    table: Table, layout: Layout, volume: Values, stated: str | None, mark: str | None
) -> dict[str, Values]:
    """`stated` is the decimal mark that the user gave, and `mark` the one that the prices have."""
    extra = {}
    names = table.names or []
    for index, name in enumerate(names):
        if index in layout.columns or not name or names.count(name) > 1:
            continue
        values = _numbers(table, table.columns[index], stated, mark)
        if values is None:
            continue
        may_be_volume = layout.volume == [index] or volume_rank(name, layout.family, table.symbol) is not None
        if not (may_be_volume and np.array_equal(np.nan_to_num(values), volume)):
            extra[name] = values
    return extra


def _numbers(table: Table, column: Column, stated: str | None, mark: str | None) -> Values | None:
    """None unless each cell is a number or is blank. Infinity is a gap, as a blank is."""

    def read(cells: Column) -> Values | None:
        alone = replace(table, names=None, columns=[cells])
        try:
            [values] = NumberReader(alone, stated, mark).read([0])
        except DataError:
            return None
        gaps = ~np.isfinite(values)
        if not gaps.any():
            return values
        if is_text(cells) and not is_missing(cells.filter(pa.array(np.isnan(values)))).all():
            return None
        return np.where(gaps, np.nan, values)

    kind = column.type
    if pa.types.is_boolean(kind) or pa.types.is_null(kind):
        return read(column.cast(pa.float64()))
    if is_text(column):
        # A sample spares a column of words the slow way of reading numbers.
        words = [cell for cell in sample(column, 9) if not any(map(str.isdigit, cell)) or ":" in cell]
        is_words = any(cell.lower().lstrip("+-") != "inf" for cell in words if not _is_blank(cell))
        return None if is_words else read(column)
    is_numeric = pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    return read(column) if is_numeric else None


def _is_blank(cell: str) -> bool:
    return bool(is_missing(pa.array([cell]))[0])

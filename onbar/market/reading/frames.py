"""DataFrames, and Parquet and Feather files."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from onbar.core.errors import DataError
from onbar.market.reading.header import one_ticker, prices_named
from onbar.market.reading.source import check_size, damage_reported
from onbar.market.reading.spellings import read_zone
from onbar.market.reading.table import Column, Table, column_of
from onbar.market.timeframe import Timeframe

if TYPE_CHECKING:
    import pandas as pd

_FRAME_STARTS = (0x184D2204, 0xFD2FB528)


def table_of_frame(frame: "pd.DataFrame", symbol: str | None) -> Table:
    import pandas as pd

    names, tickers = _levels(frame.columns)
    columns = [_column(frame.iloc[:, index]) for index in range(frame.shape[1])]
    levels = (
        [] if isinstance(frame.index, pd.RangeIndex) and not frame.index.name else range(frame.index.nlevels)
    )
    index = [frame.index.get_level_values(level) for level in levels]
    columns = [*map(_column, index), *columns]
    rows = np.arange(1, len(frame) + 1, dtype=np.int64)
    if all(name.isdigit() for name in names):
        return Table(None, columns, rows)
    table = Table([*(str(level.name or "") for level in index), *names], columns, rows)
    return one_ticker(table, [""] * len(index) + tickers, symbol)


def timeframe_of_index(frame: "pd.DataFrame") -> Timeframe | None:
    import pandas as pd

    step = getattr(frame.index, "freq", None)
    if not isinstance(step, pd.offsets.Tick | pd.offsets.Day) or step.nanos <= 0 or step.nanos % 10**9:
        return None
    return Timeframe(step.nanos // 10**9, "s")


def table_of_parquet(data: bytes, symbol: str | None, limit: int) -> Table:
    import pyarrow.parquet

    with damage_reported("Parquet file"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), limit)
        check_size(file.metadata.num_rows * file.metadata.num_columns * 8, limit)
        return _table_of_arrow(file.read(), symbol)


def table_of_feather(data: bytes, symbol: str | None, limit: int) -> Table:
    import pyarrow.feather

    with damage_reported("Feather file"):
        check_size(_declared_size(data), limit)
        read = pyarrow.feather.read_table(pa.BufferReader(data))
        check_size(read.num_rows * read.num_columns * 8, limit)
        # pyarrow trusts the offsets in a Feather file, and a damaged one could crash the process.
        read.validate(full=True)
        return _table_of_arrow(read, symbol)


def _declared_size(feather: bytes) -> int:
    """What the buffers unpack to, which pyarrow does not tell. Each has its size before its packed frame."""
    words = np.frombuffer(feather, "<i8", len(feather) // 8)
    sizes = words[:-1][np.isin(words[1:] & 0xFFFFFFFF, _FRAME_STARTS)]
    # Other data can look like a frame's start by chance, but then what stands before it is no size.
    return int(sizes[(sizes > 0) & (sizes < 2**40)].sum())


def _table_of_arrow(read: pa.Table, symbol: str | None) -> Table:
    described = read.schema.pandas_metadata or {}
    if len(described.get("column_indexes", ())) > 1 or read.column_names[:1] == ["0"]:
        return table_of_frame(read.to_pandas(), symbol)
    rows = np.arange(1, read.num_rows + 1, dtype=np.int64)
    return Table(read.column_names, [_decoded(column) for column in read.columns], rows)


def _levels(columns: "pd.Index[Any]") -> tuple[list[str], list[str]]:
    """The columns' names and, as yfinance gives them on either level, their tickers."""
    levels = [[str(name) for name in columns.get_level_values(level)] for level in range(columns.nlevels)]
    if len(levels) > 2:
        raise DataError("the columns have more than two levels; select one symbol's columns first")
    if len(levels) == 1:
        return levels[0], []
    names, tickers = sorted(levels, key=prices_named, reverse=True)
    # reset_index() names its column on the first level, whichever that is.
    pairs = [(name, ticker) if name else (ticker, "") for name, ticker in zip(names, tickers, strict=True)]
    return [name for name, _ in pairs], [ticker for _, ticker in pairs]


def _column(values: Any) -> Column:
    import pandas as pd

    if isinstance(values.dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(values).to_timestamp()
    if isinstance(values.dtype, pd.DatetimeTZDtype) and read_zone(str(values.dtype.tz)) is None:
        # A known zone stays, since it tells the dates of daily bars.
        values = pd.DatetimeIndex(values).tz_convert("UTC")
    if values.dtype != object:
        try:
            return _decoded(pa.array(values, from_pandas=True))
        except (pa.ArrowException, TypeError):
            pass
    # Not left to pyarrow, which would take a zoneless datetime among zoned ones for UTC.
    return column_of([None if gone else value for value, gone in zip(values, pd.isna(values), strict=True)])


def _decoded(column: Column) -> Column:
    if pa.types.is_duration(column.type):
        return column_of(column.to_pylist())
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column

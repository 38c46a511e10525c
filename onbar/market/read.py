"""The ways in: bars from a file, or from a DataFrame."""

from dataclasses import replace
from typing import TYPE_CHECKING

from onbar.core.errors import DataError, UsageError
from onbar.market.bars import Bars
from onbar.market.reading.options import Options
from onbar.market.reading.source import MAX_BYTES, Source, name_of, read_source

if TYPE_CHECKING:
    import pandas as pd


def read_bars(
    source: Source,
    *,
    tz: str | None = None,
    stamp: str | None = None,
    tf: str | None = None,
    symbol: str | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    timeframe: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Bars:
    """Reads CSV, TSV, JSON, JSON Lines, Parquet or xlsx, plain or compressed, whatever the file's name.

    source     A path, an open file, or "-" for standard input.
    tz         The IANA zone of times that name none.
    stamp      "open" (the default) or "close": which end of its bar a row's time is.
    tf         A longer timeframe to aggregate up to.
    symbol     Which of the file's symbols to take, or a name for the bars where it has none.
    dayfirst   Whether 03/04/2024 is 3 April. By default the whole column decides.
    decimal    "point" or "comma". By default the numbers decide.
    timeframe  The length of the file's own bars, which is otherwise inferred.
    max_bytes  The most that an archive may unpack to.

    Raises DataError where the file cannot be read without guessing.
    """
    from onbar.market.reading.assemble import assemble
    from onbar.market.reading.formats import read_table

    options = Options.checked(tz, stamp, tf, symbol, dayfirst, decimal, timeframe)
    try:
        return assemble(read_table(read_source(source), options.symbol, max_bytes), options)
    except DataError as error:
        raise DataError(f"{name_of(source)}: {error}") from None


def read_frame(frame: "pd.DataFrame", options: Options) -> Bars:
    import pandas as pd

    from onbar.market.reading.assemble import assemble
    from onbar.market.reading.frames import table_of_frame, timeframe_of_index

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"from_frame takes a pandas DataFrame, not {type(frame).__name__}")
    if len(frame) == 1 and options.timeframe is None:
        options = replace(options, timeframe=timeframe_of_index(frame))
    return assemble(table_of_frame(frame, options.symbol), options)

"""Reads bars from a file or a DataFrame."""

from typing import TYPE_CHECKING, Unpack

from onbar.core.errors import DataError
from onbar.market.bars import Bars
from onbar.market.reading.options import Keywords, Options
from onbar.market.reading.source import MAX_BYTES, Source, name_of, read_source

if TYPE_CHECKING:
    import pandas as pd


def read_bars(source: Source, *, max_bytes: int = MAX_BYTES, **options: Unpack[Keywords]) -> Bars:
    """Reads CSV, TSV, JSON, JSON Lines, Parquet, Feather or xlsx, plain or compressed, by its content.

    source     A path, an open file, or "-" for standard input.
    options    tz, stamp, tf, symbol and the other fields of `onbar.market.reading.options.Options`.
    max_bytes  The most that an archive may unpack to.

    Raises DataError where the file cannot be read without guessing.
    """
    return read_file(source, Options(**options), max_bytes)


def read_file(source: Source, options: Options, max_bytes: int = MAX_BYTES) -> Bars:
    from onbar.market.reading.assemble import assemble
    from onbar.market.reading.encoding import encoding_doubted
    from onbar.market.reading.formats import read_table

    try:
        table = read_table(read_source(source), options, max_bytes)
        with encoding_doubted(table.detected_encoding):
            return Bars._of(assemble(table, options))
    except DataError as error:
        raise DataError(f"{name_of(source)}: {error}") from None


def read_frame(frame: "pd.DataFrame", options: Options) -> Bars:
    from onbar.market.reading.assemble import assemble_frame

    return Bars._of(assemble_frame(frame, options))


def shaped(bars: Bars, options: Options) -> Bars:
    """Applies the options that need no file: the session, the longer timeframe and the tick size."""
    from onbar.market.aggregate import aggregate
    from onbar.market.session_bars import aggregate_by_session

    bars = bars._with(tick_size=options.tick_size)
    if options.hours is not None:
        return aggregate_by_session(bars, options.tf, options.hours)
    return bars if options.tf is None else aggregate(bars, options.tf)

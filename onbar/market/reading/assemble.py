"""From a table to bars: puts the rows on the UTC clock, in order, once each."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError, UsageError
from onbar.market.aggregate import aggregate
from onbar.market.columns import FIELDS, PRICES, BarColumns, Values
from onbar.market.reading.first_bars import doubtful_first_bars, from_the_opening
from onbar.market.reading.frames import table_of_frame, timeframe_of_index
from onbar.market.reading.layout import Layout, find_layout, with_meridiem_joined
from onbar.market.reading.opening_times import (
    closing_times,
    doubtful_timeframe,
    longer_stretches,
    opening_times,
    overlaps,
)
from onbar.market.reading.options import Options
from onbar.market.reading.platforms import platform_warnings
from onbar.market.reading.row_dates import row_dates, stated_dates
from onbar.market.reading.rows import read_rows
from onbar.market.reading.stamps import Stamps, read_stamps, written_offsets
from onbar.market.reading.table import Mask, Table, counted
from onbar.market.reading.wall_clock import instants, offsets_in, second_passes
from onbar.market.session_bars import aggregate_by_session
from onbar.market.spacing import infer_timeframe
from onbar.market.timeframe import DAY, Timeframe, Times, format_time

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class _Rows:
    numbers: NDArray[np.int64]
    time: Times
    on_wall: Mask
    values: list[Values]
    extra: dict[str, Values]

    def take(self, which: Any) -> "_Rows":
        values = [column[which] for column in self.values]
        extra = {name: column[which] for name, column in self.extra.items()}
        return _Rows(self.numbers[which], self.time[which], self.on_wall[which], values, extra)


def assemble(table: Table, options: Options) -> BarColumns:
    if not len(table):
        raise DataError("it has a header but no bars")
    notices: list[Notice] = []
    table = with_meridiem_joined(table)
    layout = find_layout(table, options, notices)
    table, values, extra = read_rows(table, layout, options, notices)
    stamps = read_stamps(table, layout.time, layout.clock, options, notices)
    rows = _Rows(table.rows, stamps.ms, stamps.on_wall, values, extra)
    _check_ranges(rows, table.names is not None or set(PRICES) <= set(options.column_names), notices)
    if np.sign(np.diff(rows.time)).sum() < 0:
        rows = rows.take(slice(None, None, -1))
    zone = stamps.zone or options.zone
    intraday = options.own_timeframe is not None and options.own_timeframe.ms < DAY
    dated = bool(rows.on_wall.all()) and not (rows.time % DAY).any() and not intraday
    if not dated and rows.on_wall.any():
        rows = _on_utc(rows, zone, options.stamped_at_close, notices)
    rows = _once_each(_in_order(rows, notices), notices)
    timeframe = _timeframe(rows.time, options)
    time = opening_times(rows.time, timeframe, dated, options.stamped_at_close, notices)
    notices += overlaps(time, timeframe, rows.numbers)
    if options.own_timeframe is None:
        notices += longer_stretches(time, timeframe, rows.numbers)
        notices += doubtful_timeframe(time, timeframe)
    if timeframe.ms < DAY:
        # A platform's warning says more than a general one of the same code.
        for known in platform_warnings(table, options):
            notices = [*(notice for notice in notices if notice.code != known.code), known]
    dates = None
    if timeframe.ms >= DAY:
        dates = time if dated else _dates(table, layout, stamps, rows, timeframe, options, notices)
    elif options.stamped_at_close and options.opening is None:
        notices += doubtful_first_bars(time, timeframe, zone, rows.values[1] == rows.values[2], rows.numbers)
    for column in (*rows.values, *rows.extra.values()):
        # BarColumns then takes the column over, where a copy would double the memory of a long file.
        column.flags.writeable = False
    bars = BarColumns(
        time,
        *rows.values,
        timeframe=timeframe,
        symbol=table.symbol,
        warnings=notices,
        trading_date=dates,
        extra=rows.extra,
        tick_size=options.tick_size,
    )
    if options.opening is not None and timeframe.ms < DAY:
        bars = from_the_opening(bars, closing_times(rows.time, timeframe), options.opening, zone)
    if options.hours is not None:
        bars = _at_local_midnight(bars, zone) if dated and zone else bars
        return aggregate_by_session(bars, options.tf, options.hours)
    if options.tf is not None:
        bars = aggregate(bars, options.tf)
    # Last, so that dates are grouped into weeks and months as the file wrote them.
    return _at_local_midnight(bars, zone) if dated and zone else bars


def assemble_frame(frame: "pd.DataFrame", options: Options) -> BarColumns:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"from_frame takes a pandas DataFrame, not {type(frame).__name__}")
    if len(frame) == 1 and options.timeframe is None:
        length = timeframe_of_index(frame)
        options = replace(options, timeframe=None if length is None else str(length))
    return assemble(table_of_frame(frame, options.symbol), options)


def _dates(
    table: Table,
    layout: Layout,
    stamps: Stamps,
    rows: _Rows,
    timeframe: Timeframe,
    options: Options,
    notices: list[Notice],
) -> Times:
    """The trading dates of rows that have a time of day."""
    zone = stamps.zone or options.zone
    wall_offsets = np.zeros_like(rows.time) if zone is None else offsets_in(zone, rows.time)
    # The rows have been sorted and merged, so each finds its place in the table by its stamp.
    order = np.argsort(stamps.ms)
    found = np.searchsorted(stamps.ms[order], rows.time + wall_offsets * rows.on_wall)
    place = order[np.minimum(found, len(order) - 1)]
    stated = stated_dates(table, layout.time, stamps.ms, options)
    if stated is not None and (np.diff(stated[place]) >= 0).all():
        return stated[place]
    offsets: Times | None = wall_offsets
    if not rows.on_wall.all():
        written = written_offsets(table, layout.time, layout.clock, options)
        offsets = None if written is None else np.where(rows.on_wall, wall_offsets, written[place])
    return row_dates(rows.time, offsets, zone, timeframe, options, notices)


def _check_ranges(rows: _Rows, named: bool, notices: list[Notice]) -> None:
    open, high, low, close, _ = rows.values
    inverted = high < low
    outside = (open > high) | (close > high) | (open < low) | (close < low)
    if not named and outside.mean() > 0.2 and outside.sum() > 1:
        raise DataError(
            f"it has no header, and its columns are not in the order time, open, high, low, close (row "
            f"{rows.numbers[outside.argmax()]} does not fit it); add a header that names them, or give each "
            "its number, as in --column open=4"
        )
    if inverted.any():
        index = inverted.argmax()
        raise DataError(
            f"row {rows.numbers[index]}: the high {high[index]} is below the low {low[index]}; "
            "correct or remove that row"
        )
    if outside.any():
        message = f"the open or close lies outside the low to high range in {counted(rows.numbers[outside])}"
        notices.append(Notice("price_outside_range", message))


def _on_utc(rows: _Rows, zone: ZoneInfo | None, stamped_at_close: bool, notices: list[Notice]) -> _Rows:
    if zone is None:
        message = (
            "the times name no zone and were read as UTC; "
            "if they are local, pass --tz, such as --tz America/New_York"
        )
        notices.append(Notice("timezone_assumed", message))
        return rows
    before, after = instants(rows.time, zone)
    skipped = rows.on_wall & (before > after)
    if stamped_at_close and skipped.any():
        # A bar may close at 02:00 just as the clocks jump to 03:00.
        skipped[skipped] = np.greater(*instants(rows.time[skipped] - 1, zone))
    if skipped.any():
        index = skipped.argmax()
        raise DataError(
            f"row {rows.numbers[index]}: {format_time(rows.time[index])[:-1]} does not exist in {zone}, "
            "where the clocks skip it; is --tz right?"
        )
    second, unsure = second_passes(rows.time, rows.on_wall & (before < after), rows.values)
    if unsure.any():
        message = (
            f"the hour that a clock change repeats appears only once, in {counted(rows.numbers[unsure])}, "
            "and was read as its first pass"
        )
        notices.append(Notice("repeated_hour", message))
    return replace(rows, time=np.where(rows.on_wall, np.where(second, after, before), rows.time))


def _in_order(rows: _Rows, notices: list[Notice]) -> _Rows:
    early = rows.time[1:] < rows.time[:-1]
    if not early.any():
        return rows
    message = f"sorted by time, since the order breaks at {counted(rows.numbers[1:][early])}"
    notices.append(Notice("rows_sorted", message))
    return rows.take(np.argsort(rows.time, kind="stable"))


def _once_each(rows: _Rows, notices: list[Notice]) -> _Rows:
    repeats = np.flatnonzero(rows.time[1:] == rows.time[:-1]) + 1
    if not len(repeats):
        return rows
    differs = np.array([column[repeats] != column[repeats - 1] for column in rows.values])
    if differs.any():
        place = differs.any(axis=0).argmax()
        index, field = repeats[place], differs[:, place].argmax()
        first, second = sorted((index - 1, index), key=lambda at: rows.numbers[at])
        values = rows.values[field]
        raise DataError(
            f"row {rows.numbers[first]} and row {rows.numbers[second]} are different bars at one time, "
            f"{format_time(rows.time[index])} ({FIELDS[field]} {values[first]} and {values[second]}); "
            + ("if a clock change repeats that hour, pass --tz; otherwise " if rows.on_wall[index] else "")
            + "remove one, or if they are two symbols, name their column with --column symbol=NAME"
        )
    notices.append(Notice("duplicates_merged", f"merged {counted(rows.numbers[repeats], 'exact repeat')}"))
    return rows.take(np.delete(np.arange(len(rows.time)), repeats))


def _timeframe(time: Times, options: Options) -> Timeframe:
    if options.own_timeframe is not None:
        return options.own_timeframe
    if len(time) > 1:
        return infer_timeframe(time)
    if options.tf is None:
        raise DataError(
            "one bar does not show its timeframe; give it with --timeframe or --tf (in Python, timeframe=)"
        )
    return Timeframe.parse(options.tf)


def _at_local_midnight(bars: BarColumns, zone: ZoneInfo) -> BarColumns:
    time, _ = instants(bars.time, zone)
    columns = (bars.open, bars.high, bars.low, bars.close, bars.volume)
    return BarColumns(
        time,
        *columns,
        timeframe=bars.timeframe,
        symbol=bars.symbol,
        warnings=bars.warnings,
        trading_date=bars.trading_date,
        extra=bars.extra,
        tick_size=bars.tick_size,
    )

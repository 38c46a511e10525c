"""Reads a column of times, or a column of dates and one of clock times."""

import re
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onbar.core.diagnostics import Notice
from onbar.market.bars import EARLIEST, LATEST
from onbar.market.reading.date_order import read_dates
from onbar.market.reading.numbers import NumberReader
from onbar.market.reading.numeric_times import clock_texts, read_numeric_times
from onbar.market.reading.options import Options
from onbar.market.reading.spellings import read_clock, read_zone, zone_in_name
from onbar.market.reading.table import Column, Mask, Table, as_text, distinct, is_text, matches, sample
from onbar.market.timeframe import DAY, Times

# "01.03.2024" is not one, and neither is the month "2024.03".
NUMERIC = re.compile(r"-?\d{5,}([.,]\d+)?|-?\d[.,]\d+[eE]\+?\d+|\d{1,3}([,. \u00a0\u202f'’]\d{3})+([.,]\d+)?")

_MERIDIEM = r"[-\s\x{a0}\x{202f}]*[AaPp]\.? ?[Mm]\.?"
_CLOCK = rf"\d\d?[:.h]\d\d(?:[:.]\d\d(?:[.,:]\d+)?)?(?:{_MERIDIEM})?|\d\d?{_MERIDIEM}"
_CLOCK_AND_ZONE = rf"(?P<clock>{_CLOCK})\s*(?P<zone>(?:[-+A-Za-z].*)?)"
_PARTS = rf"^(?P<date>.*?)(?:(?:T|[\s\x{{a0}}_,;@]+(?:- )?){_CLOCK_AND_ZONE})?$"
# Each brings a rarer spelling to the form "date clock zone".
_REWRITES = (
    (r"^(\d{8}|\d{4}-\d\d-\d\d)[T _]+(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d{8}|\d{4}-\d\d-\d\d)[T _]+(\d\d)(\d\d)(\D|$)", r"\1 \2:\3\4"),
    (r"^(\d{8})-(\d\d:)", r"\1 \2"),
    (r"^(.*) (\d\d:\d\d:\d\d.*) (\d{4})$", r"\1 \3 \2"),
    (r"^(\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?),? +(.*\d\d)$", r"\2 \1"),
)
_PER_MILLISECOND = {"us": 1000, "ns": 1_000_000}


@dataclass(frozen=True)
class Stamps:
    ms: Times
    on_wall: Mask
    """The rows whose `ms` is a wall clock's reading, not yet an instant."""
    zone: ZoneInfo | None = None
    """That wall clock's zone, where the file names it."""


def read_stamps(
    table: Table, column: int, clock: int | None, options: Options, notices: list[Notice]
) -> Stamps:
    stamps = _read_column(table, column, options, notices)
    if clock is not None and stamps.on_wall.all() and not (stamps.ms % DAY).any():
        parts = pc.extract_regex(clock_texts(table, clock), rf"^(?:[-\d/]{{8,10}}[T ])?{_CLOCK_AND_ZONE}$")
        if parts.null_count:
            raise table.fault(clock, np.asarray(parts.is_null()), "is not a time of day; write it as 09:30")
        zones = _read_zones(table, clock, pc.struct_field(parts, "zone"), options)
        stamps = replace(zones, ms=stamps.ms + zones.ms + _read_clocks(table, clock, parts))
    if stamps.ms.min() < EARLIEST or stamps.ms.max() >= LATEST:
        faulty = (stamps.ms < EARLIEST) | (stamps.ms >= LATEST)
        raise table.fault(column, faulty, "is not a time from the years 1700 to 2199")
    names = [table.names[index] for index in (column, clock) if table.names and index is not None]
    named = zone_in_name(" ".join(names))
    if isinstance(named, int):
        return Stamps(stamps.ms - named * stamps.on_wall, np.zeros(len(table), np.bool_))
    return replace(stamps, zone=stamps.zone or named)


def _read_column(table: Table, column: int, options: Options, notices: list[Notice]) -> Stamps:
    values = table.columns[column]
    if values.null_count:
        raise table.fault(
            column, np.asarray(values.is_null()), "is not a date or time, but the row has prices"
        )
    if pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("ms"))
    if pa.types.is_timestamp(values.type):
        return _of_timestamps(values)
    cells = sample(values)
    if sum(NUMERIC.fullmatch(cell) is not None for cell in cells) * 2 > len(cells) or not is_text(values):
        [numbers] = NumberReader(table, None).read([column])
        ms, on_wall = read_numeric_times(table, column, numbers)
        return Stamps(ms, np.full(len(ms), on_wall))
    for kind in (pa.timestamp("us", "UTC"), pa.timestamp("us"), pa.timestamp("ns", "UTC")):
        try:
            # A failing cast still goes through every cell, so one is tried first.
            values[:1].cast(kind)
            return _of_timestamps(values.cast(kind))
        except pa.ArrowInvalid:
            continue
    return _of_text(table, column, options, notices)


def _of_timestamps(values: Column) -> Stamps:
    ticks = np.asarray(values.cast(pa.int64()), dtype=np.int64)
    if per_ms := _PER_MILLISECOND.get(values.type.unit):
        ticks = (ticks + per_ms // 2) // per_ms
    return Stamps(
        ticks * 1000 if values.type.unit == "s" else ticks, np.full(len(ticks), values.type.tz is None)
    )


def _of_text(table: Table, column: int, options: Options, notices: list[Notice]) -> Stamps:
    text = as_text(table.columns[column])
    for pattern, replacement in _REWRITES:
        if matches(pa.array(sample(text), pa.string()), pattern).any():
            text = pc.replace_substring_regex(text, pattern, replacement)
    parts = pc.extract_regex(pc.replace_substring(text, "\n", " "), _PARTS)
    zones = _read_zones(table, column, pc.struct_field(parts, "zone"), options)
    clocks = _read_clocks(table, column, parts) + zones.ms
    dates = pc.struct_field(parts, "date")
    return replace(zones, ms=read_dates(table, column, dates, clocks, options.dayfirst, notices))


def _read_clocks(table: Table, column: int, parts: Column) -> Times:
    texts, which = distinct(pc.struct_field(parts, "clock"))
    clocks = np.array([read_clock(text) for text in texts], dtype=np.float64)[which]
    if np.isnan(clocks).any():
        raise table.fault(column, np.isnan(clocks), "has no valid time of day")
    return clocks.astype(np.int64)


def _read_zones(table: Table, column: int, zones: Column, options: Options) -> Stamps:
    """Its `ms` is what to add to each row's wall time."""
    texts, which = distinct(zones)
    read = [read_zone(text) for text in texts]
    named = list(dict.fromkeys(found for found in read if isinstance(found, ZoneInfo)))
    for index, (text, found) in enumerate(zip(texts, read, strict=True)):
        left_to_tz = options.zone is not None and re.fullmatch(r"[A-Z]{3,5}", text)
        if text and found is None and not left_to_tz:
            problem = (
                "ends in no zone that is known for certain; for an abbreviation, name the zone with --tz"
            )
            raise table.fault(column, which == index, problem)
        if found in named[1:]:
            raise table.fault(
                column, which == index, f"is in another zone than the rows before ({named[0].key})"
            )
    offsets = np.array([-found if isinstance(found, int) else 0 for found in read], dtype=np.int64)
    on_wall = np.array([not isinstance(found, int) for found in read])
    return Stamps(offsets[which], on_wall[which], named[0] if named else None)

"""Reads a column of times, or a column of dates and one of clock times."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from onbar.core.diagnostics import Notice
from onbar.market.columns import EARLIEST, LATEST
from onbar.market.reading.date_order import read_dates
from onbar.market.reading.numbers import NumberReader
from onbar.market.reading.numeric_times import clock_texts, read_numeric_times
from onbar.market.reading.options import Options
from onbar.market.reading.spellings import WINTER_NAMES, read_clock, read_zone, zone_in_name
from onbar.market.reading.table import Column, Mask, Table, as_text, distinct, is_text, matches, sample
from onbar.market.reading.wall_clock import instants, offsets_in
from onbar.market.timeframe import DAY, HOUR, Times
from onbar.market.zones import zone

# "01.03.2024" is not one, and neither is the month "2024.03".
NUMERIC = re.compile(r"-?\d{5,}([.,]\d+)?|-?\d[.,]\d+[eE]\+?\d+|\d{1,3}([,. \u00a0\u202f'’]\d{3})+([.,]\d+)?")

_MERIDIEM = r"[-\s\x{a0}\x{202f}]*[AaPp]\.? ?[Mm]\b\.?"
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
    suffix: str = ""
    """The zone as written, where every row has the same."""
    offsets: Times | None = None
    """From UTC, as written beside each time."""


def read_stamps(
    table: Table, column: int, clock: int | None, options: Options, notices: list[Notice]
) -> Stamps:
    stamps = _read_plain(table, column)
    if stamps is None:
        stamps = _of_text(table, column, clock, options, notices)
    elif clock is not None and _are_midnights(stamps):
        clocks = _of_clock_column(table, clock, options)
        stamps = replace(clocks, ms=stamps.ms + clocks.ms)
    if stamps.ms.min() < EARLIEST or stamps.ms.max() >= LATEST:
        faulty = (stamps.ms < EARLIEST) | (stamps.ms >= LATEST)
        raise table.fault(column, faulty, "is not a time from the years 1700 to 2199")
    if stamps.on_wall.all():
        _refuse_twelve_hour_clock(table, column if clock is None else clock, stamps.ms)
    if stamps.suffix in WINTER_NAMES:
        return _with_winter_name(stamps, options, notices)
    names = [table.names[index] for index in (column, clock) if table.names and index is not None]
    named = zone_in_name(" ".join(names))
    if isinstance(named, int):
        return Stamps(stamps.ms - named * stamps.on_wall, np.zeros(len(table), np.bool_))
    return replace(stamps, zone=stamps.zone or named)


def written_offsets(table: Table, column: int, clock: int | None, options: Options) -> Times | None:
    """How far from UTC the clock is that each row's time is written on. An epoch is written on none.

    It reads the column again, slowly, which only the few rows of daily bars can afford.
    """
    values = table.columns[column]
    names = [table.names[index] for index in (column, clock) if table.names and index is not None]
    if isinstance(named := zone_in_name(" ".join(names)), int) and named:
        return np.full(len(table), named, np.int64)
    plain = _read_plain(table, column)
    if plain is not None and clock is not None and _are_midnights(plain):
        return _of_clock_column(table, clock, options).offsets
    if is_text(values) and (plain is None or not NUMERIC.fullmatch(sample(values)[0])):
        return _of_text(table, column, clock, options, []).offsets
    written_in = read_zone(getattr(values.type, "tz", None) or "")
    if plain is not None and isinstance(written_in, ZoneInfo):
        offsets = offsets_in(written_in, plain.ms)
        return offsets if offsets.any() else None
    return np.full(len(table), written_in, np.int64) if isinstance(written_in, int) and written_in else None


def _refuse_twelve_hour_clock(table: Table, column: int, wall: Times) -> None:
    """Sorting such rows would put each afternoon before its morning."""
    if (wall[:500] % DAY >= 13 * HOUR).any():
        return
    hours, steps = wall % DAY // HOUR, np.diff(wall)
    backwards = steps * np.sign(np.sign(steps).sum()) < 0
    wraps = backwards & (np.abs(np.diff(wall // HOUR)) == 11) & (np.maximum(hours[1:], hours[:-1]) == 12)
    if wraps.any() and hours.min() >= 1 and hours.max() <= 12:
        problem = "is on a 12-hour clock with no AM or PM; export the times on a 24-hour clock"
        raise table.fault(column, np.append(False, wraps), problem)


def _with_winter_name(stamps: Stamps, options: Options, notices: list[Notice]) -> Stamps:
    """In July, "EST" may mean UTC-5 or, more often, New York's clock."""
    region, offset = WINTER_NAMES[stamps.suffix], read_zone(stamps.suffix)
    assert isinstance(offset, int)
    wall = stamps.ms + offset
    if options.zone is not None and options.zone.tzname(datetime(2024, 1, 1)) == stamps.suffix:
        return Stamps(wall, np.ones(len(wall), np.bool_))
    if (instants(wall, zone(region))[1] != stamps.ms).any():
        message = (
            f"the times say {stamps.suffix} in summer too, and were read with no clock change; "
            f"if they follow the local clock, pass --tz {region}"
        )
        notices.append(Notice("timezone_assumed", message))
    return stamps


def _are_midnights(stamps: Stamps) -> bool:
    return bool(stamps.on_wall.all()) and not (stamps.ms % DAY).any()


def _read_plain(table: Table, column: int) -> Stamps | None:
    """Typed times, numbers and ISO 8601. None for any other text."""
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
    return None


def _of_timestamps(values: Column) -> Stamps:
    ticks = np.asarray(values.cast(pa.int64()), dtype=np.int64)
    if per_ms := _PER_MILLISECOND.get(values.type.unit):
        ticks = (ticks + per_ms // 2) // per_ms
    return Stamps(
        ticks * 1000 if values.type.unit == "s" else ticks, np.full(len(ticks), values.type.tz is None)
    )


def _of_text(table: Table, column: int, clock: int | None, options: Options, notices: list[Notice]) -> Stamps:
    text = as_text(table.columns[column])
    for pattern, replacement in _REWRITES:
        if matches(pa.array(sample(text), pa.string()), pattern).any():
            text = pc.replace_substring_regex(text, pattern, replacement)
    parts = pc.extract_regex(pc.replace_substring(text, "\n", " "), _PARTS)
    clocks = _read_clocks(table, column, parts, options)
    if clock is not None and _are_midnights(clocks):
        clocks = _of_clock_column(table, clock, options)
    dates = pc.struct_field(parts, "date")
    return replace(clocks, ms=read_dates(table, column, dates, clocks.ms, options.dayfirst, notices))


def _of_clock_column(table: Table, column: int, options: Options) -> Stamps:
    parts = pc.extract_regex(clock_texts(table, column), rf"^(?:[-\d/]{{8,10}}[T ])?{_CLOCK_AND_ZONE}$")
    if parts.null_count:
        raise table.fault(column, np.asarray(parts.is_null()), "is not a time of day; write it as 09:30")
    return _read_clocks(table, column, parts, options)


def _read_clocks(table: Table, column: int, parts: Column, options: Options) -> Stamps:
    """Its `ms` is what to add to each row's date."""
    zones = _read_zones(table, column, pc.struct_field(parts, "zone"), options)
    texts, which = distinct(pc.struct_field(parts, "clock"))
    clocks = np.array([read_clock(text) for text in texts], dtype=np.float64)[which]
    if np.isnan(clocks).any():
        raise table.fault(column, np.isnan(clocks), "has no valid time of day")
    return replace(zones, ms=zones.ms + clocks.astype(np.int64))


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
    suffix = texts[0] if len(texts) == 1 else ""
    return Stamps(offsets[which], on_wall[which], named[0] if named else None, suffix, -offsets[which])

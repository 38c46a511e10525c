"""Times written as bare numbers: epochs, 20240301, 93000, and a spreadsheet's count of days."""

import re

import numpy as np
import pyarrow as pa

from onbar.market.columns import Values
from onbar.market.reading.spellings import read_date
from onbar.market.reading.table import Column, Table, as_text, distinct, is_text, matches
from onbar.market.timeframe import DAY, HOUR, MINUTE, SECOND, Times

# A spreadsheet shows, and saves, only six digits of a long number.
ROUNDED = re.compile(r"\d(?:[.,]\d{1,5})?[eE]\+\d+")
_EXCEL_DAYS_BEFORE_1970 = 25_569
# 1927 to 2119.
_EXCEL_DAYS = (10_000, 80_000)
# Milliseconds in each of s, ms, µs and ns, and the sizes at which one unit gives way to the next.
_UNITS = np.array([1e3, 1, 1e-3, 1e-6])
_UNIT_EDGES = np.array([1e10, 1e13, 1e16])


def read_numeric_times(table: Table, column: int, numbers: Values) -> tuple[Times, bool]:
    """The times in ms, and whether they are a wall clock's."""
    if not np.isfinite(numbers).all():
        raise table.fault(column, ~np.isfinite(numbers), "is not a time, as the other rows' numbers are")
    if numbers[0] > 1e8 and is_text(table.columns[column]):
        rounded = matches(as_text(table.columns[column][:50]), f"^{ROUNDED.pattern}$")
        if len(numbers) > 1 and rounded.all():
            raise table.fault(column, rounded, "was rounded by a spreadsheet; export the file again")
    middle = float(np.median(numbers[:: max(len(numbers) // 100, 1)]))
    if _EXCEL_DAYS[0] <= middle < _EXCEL_DAYS[1]:
        return _to_the_minute((np.clip(numbers, -1e6, 1e6) - _EXCEL_DAYS_BEFORE_1970) * DAY), True
    if 1970e13 < middle < 2100e13:
        return _of_seventeen_digits(table, column), True
    for clock_digits in (0, 2, 4, 6):
        # 1800000000 is an epoch of 2027, and no one has hourly bars from 1800.
        if (1970_00_00 if clock_digits else 1800_00_00) < middle / 10**clock_digits < 2100_00_00:
            ms = _of_calendar_digits(np.clip(numbers, 0, 1e15), clock_digits)
            if not np.isnan(ms).any():
                return ms.astype(np.int64), True
            # With ten or twelve digits it may still be an epoch.
            if clock_digits in (0, 6) or np.isnan(ms).mean() < 0.05:
                raise table.fault(column, np.isnan(ms), "is not a date, as the other rows' numbers are")
    return _of_epochs(table, column, numbers), False


def clock_texts(table: Table, column: int) -> Column:
    """Writes 930, 093000 and a spreadsheet's 0.395833 as 09:30:00. Other text stays as it is."""
    text = as_text(table.columns[column])
    cells, which = distinct(text)
    if all(re.fullmatch(r"[0-9]{1,6}", cell) for cell in cells):
        longest = max(map(len, cells))
        padded = [cell.zfill(longest + longest % 2).ljust(6, "0") for cell in cells]
        cells = [f"{cell[:2]}:{cell[2:4]}:{cell[4:]}" for cell in padded]
    elif all(re.fullmatch(r"0|0?[.,][0-9]+|[0-9.]+[eE]-0?[1-5]", cell) for cell in cells):
        clocks = _to_the_minute(np.array([float(cell.replace(",", ".")) for cell in cells]) * DAY).tolist()
        cells = [f"{ms // HOUR}:{ms // MINUTE % 60:02}:{ms // SECOND % 60:02}" for ms in clocks]
    return pa.array(cells, pa.string()).take(which)


def _of_epochs(table: Table, column: int, numbers: Values) -> Times:
    size = np.abs(numbers)
    smallest, largest = size.min(), size.max()
    if largest < 1e8 or largest >= 1e19:
        problem = "is not a time: a number must be an epoch in s, ms, µs or ns, or a date such as 20240301"
        raise table.fault(column, size == largest, problem)
    unit = _UNITS[np.searchsorted(_UNIT_EDGES, largest, side="right")]
    if smallest * 100 < largest:
        # Exchanges have changed unit in mid-history. Only a series that passes 1970 has truly small values.
        own_units = _UNITS[np.searchsorted(_UNIT_EDGES, size, side="right")]
        early = numbers * own_units < 3e11
        if not early.any():
            unit = own_units
        elif early.mean() < 0.5 and (numbers * unit < 3e11).sum() <= 2:
            raise table.fault(column, numbers * unit < 3e11, "is not a time like those of the other rows")
    ms: Times = np.rint(numbers * unit).astype(np.int64)
    return ms


def _of_seventeen_digits(table: Table, column: int) -> Times:
    """Such as 20240304093500000, with milliseconds. A float cannot hold that many digits exactly."""
    values = table.columns[column]
    text = as_text(values.cast(pa.int64(), safe=False) if pa.types.is_floating(values.type) else values)
    ms = np.full(len(table), np.nan)
    if (whole := matches(text, r"^\d{17}$")).all():
        seconds, fraction = np.divmod(np.asarray(text.cast(pa.int64())), 1000)
        ms = _of_calendar_digits(seconds.astype(np.float64), 6) + fraction
    if (faulty := np.isnan(ms) if whole.all() else ~whole).any():
        raise table.fault(column, faulty, "is not a date and time such as 20240304093500000")
    return ms.astype(np.int64)


def _of_calendar_digits(numbers: Values, clock_digits: int) -> Values:
    """NaN where the digits are no date and time."""
    dates, clock = np.divmod(numbers.astype(np.int64), 10**clock_digits)
    clock *= 10 ** (6 - clock_digits)
    days, which = np.unique(dates, return_inverse=True)
    midnights = np.array([read_date(str(day))[0] for day in days], dtype=np.float64)[which]
    hour, minute, second = clock // 10_000, clock // 100 % 100, clock % 100
    valid = (hour < 24) & (minute < 60) & (second < 60) & (numbers % 1 == 0)
    return np.where(valid, midnights + hour * HOUR + minute * MINUTE + second * SECOND, np.nan)


def _to_the_minute(ms: Values) -> Times:
    """A fraction of a day is seldom exact. Bars shorter than a minute are rounded to the second."""
    minutes = np.rint(ms / MINUTE) * MINUTE
    near = np.abs(ms - minutes).max() < 4.5 * SECOND and len(np.unique(minutes)) == len(np.unique(ms))
    rounded: Values = minutes if near else np.rint(ms / SECOND) * SECOND
    return rounded.astype(np.int64)

"""Decides whether 03/04/2024 is day-first or month-first, from the whole column."""

import re

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import DataError
from onbar.market.reading.spellings import ORDERS, read_date
from onbar.market.reading.table import Column, Table, distinct
from onbar.market.spacing import infer_timeframe
from onbar.market.timeframe import DAY, HOUR, Times

# No holiday is this long, but swapping day and month turns a step of one day into a longer one.
_LONGEST_CLOSURE = 20 * DAY
_CENTURY_JUMP = 95 * 365 * DAY
_OPTIONS = {"dmy": "--dayfirst", "mdy": "--monthfirst"}


def read_dates(
    table: Table, column: int, dates: Column, clocks: Times, dayfirst: bool | None, notices: list[Notice]
) -> Times:
    """Each row's date plus its entry in `clocks`."""
    texts, which = distinct(dates)
    by_text = [read_date(text) for text in texts]
    orders = ORDERS if dayfirst is None else ["dmy" if dayfirst else "mdy"]
    by_order = {order: [found[ORDERS.index(order)] for found in by_text] for order in orders}
    readings: dict[str, Times] = {}
    for order, days in by_order.items():
        if None not in days and days not in [by_order[earlier] for earlier in readings]:
            readings[order] = np.array(days, dtype=np.int64)[which] + clocks
    if not readings:
        order = min(by_order, key=lambda order: by_order[order].count(None))
        faulty = np.array([day is None for day in by_order[order]])[which]
        if not any(day is not None for day in by_text[which[faulty.argmax()]]):
            raise table.fault(column, faulty, "is not a date or time such as 2024-03-01 09:30")
        reason = "as other rows need" if dayfirst is None else f"as {_OPTIONS[order]} says"
        first = {"dmy": "day", "mdy": "month", "ymd": "year"}[order]
        raise table.fault(column, faulty, f"is not a date with the {first} first, {reason}")
    times = _best(table, column, readings, notices)
    if np.abs(np.diff(times)).max(initial=0) > _CENTURY_JUMP and not any(
        re.search(r"\d{4}", t) for t in texts
    ):
        jumps = np.append(False, np.abs(np.diff(times)) > _CENTURY_JUMP)
        raise table.fault(
            column, jumps, "leaps a century, as two-digit years mean 1950 to 2049; write them in full"
        )
    year_first = {text[:4].isdigit() for text in texts}
    if len(year_first) == 2 and not _is_ordered(times):
        raise DataError(
            f"{table.name(column)} mixes two ways of writing dates and is out of order, as when a "
            "spreadsheet has swapped day and month in some rows; export the file again"
        )
    return times


def _best(table: Table, column: int, readings: dict[str, Times], notices: list[Notice]) -> Times:
    if len(readings) == 1:
        return next(iter(readings.values()))
    merits = {order: _merits(times) for order, times in readings.items()}
    best = [order for order in readings if not any(merits[order] < other for other in merits.values())]
    if len(best) > 1 and "ymd" in best:
        # Year-first is rare with a two-digit year, so it is taken only where no other order fits.
        best.remove("ymd")
        if len(best) == 1:
            message = f"the last number of the date {table.cell(column, 0)} was read as its year"
            notices.append(Notice("year_assumed", message))
    if len(best) > 1:
        differs = readings["dmy"] != readings["mdy"]
        raise table.fault(column, differs, "may be day-first or month-first; say --dayfirst or --monthfirst")
    return readings[best[0]]


def _merits(times: Times) -> set[str]:
    return {merit for merit, holds in (("ordered", _is_ordered), ("regular", _is_regular)) if holds(times)}


def _is_ordered(times: Times) -> bool:
    # The rows may be oldest or newest first, and a clock change may step back an hour.
    steps = np.diff(times)
    return bool((steps >= -HOUR).all() or (steps <= HOUR).all())


def _is_regular(times: Times) -> bool:
    days = np.unique(times // DAY) * DAY
    if len(days) < 2:
        return True
    several_a_day = len(np.unique(times)) > len(days)
    step = DAY if several_a_day else infer_timeframe(days).ms
    return bool(np.diff(days).max() <= max(_LONGEST_CLOSURE, 1.5 * step))

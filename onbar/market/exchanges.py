"""Exchange holidays, late opens and early closes, from exchange_calendars."""

import threading
from dataclasses import dataclass
from datetime import date, time
from functools import cache
from typing import Any

import numpy as np

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError

# The library applies no regular holiday before 1970. Its own default bounds move with today's date.
_FIRST, _LAST = date(1970, 1, 1), date(2099, 12, 31)
_BLOCK_YEARS = 20
_building = threading.Lock()


@dataclass(frozen=True)
class _Block:
    closed_days: frozenset[date]
    late_opens: dict[date, int]
    early_closes: dict[date, int]
    weekdays: frozenset[int]


@dataclass(frozen=True)
class Exchange:
    code: str
    first: date
    last: date

    def knows(self, day: date) -> bool:
        return self.first <= day <= self.last

    def trades_on(self, day: date) -> bool:
        """True outside its years, where a run that gets there fails anyway."""
        return not self.knows(day) or day not in self._block(day).closed_days

    def is_weekend(self, day: date) -> bool:
        return self.knows(day) and day.isoweekday() not in self._block(day).weekdays

    def late_open(self, day: date) -> int | None:
        return self._block(day).late_opens.get(day) if self.knows(day) else None

    def early_close(self, day: date) -> int | None:
        return self._block(day).early_closes.get(day) if self.knows(day) else None

    def count_closed(self, before: date, weekdays: tuple[int, ...]) -> int:
        """How many days it was closed on those weekdays, since its first year."""
        years = range(_FIRST.year, min(before, self.last).year + 1, _BLOCK_YEARS)
        blocks = [self._block(date(year, 1, 1)) for year in years if year + _BLOCK_YEARS > self.first.year]
        return sum(
            day < before and day.isoweekday() in weekdays for block in blocks for day in block.closed_days
        )

    def why_unknown(self, *, is_later: bool) -> str:
        """What to do about a bar before or after its years."""
        known = f'the calendar "{self.code}" knows only {self.first} to {self.last}'
        instead = "give the session its weekdays in place of the calendar, which leaves holidays in"
        if not is_later:
            return f"{known}, and this bar is earlier; leave the earlier bars out of the data, or {instead}"
        return (
            f"{known}, and this bar is later; its holidays are published a year at a time, so run "
            f'"pip install --upgrade exchange_calendars", or end the bars at {self.last}, or {instead}'
        )

    def regular_hours(self) -> tuple[list[time], str]:
        """Its latest open, the edges of its break if it has one, and its close; and their zone."""
        calendar = _calendar(self.code, date(self.last.year, 1, 1), self.last)
        edges = (
            calendar.open_times,
            calendar.break_start_times,
            calendar.break_end_times,
            calendar.close_times,
        )
        return [changes[-1][1] for changes in edges if changes and changes[-1][1] is not None], str(
            calendar.tz
        )

    def _block(self, day: date) -> _Block:
        # One thread builds a block, and those that need it too find it ready.
        key = self, (day.year - _FIRST.year) // _BLOCK_YEARS
        if key not in _blocks:
            with _building:
                _blocks[key] = _blocks.get(key) or _build(*key)
        return _blocks[key]


_blocks: dict[tuple[Exchange, int], _Block] = {}


def _calendar(code: str, start: date, end: date) -> Any:
    import exchange_calendars

    return exchange_calendars.get_calendar(code, start=str(start), end=str(end))


def _build(exchange: Exchange, number: int) -> _Block:
    def by_date(moments: Any) -> dict[date, int]:
        return {day.date(): round(moment.timestamp() * 1000) for day, moment in moments.items()}

    year = _FIRST.year + number * _BLOCK_YEARS
    start = max(exchange.first, date(year, 1, 1))
    end = min(exchange.last, date(year + _BLOCK_YEARS - 1, 12, 31))
    calendar = _calendar(exchange.code, start, end)
    days = map(date.fromordinal, range(start.toordinal(), end.toordinal() + 1))
    return _Block(
        frozenset(days).difference(calendar.sessions.date),
        by_date(_late_opens(calendar)),
        by_date(calendar.closes[calendar.early_closes]),
        frozenset(day for day, flag in enumerate(calendar.weekmask, 1) if flag == "1"),
    )


def _late_opens(calendar: Any) -> Any:
    """The library's own `late_opens` misses those that it keeps as offsets, such as Korea's."""
    opens = calendar.opens
    regular = np.full(len(opens), calendar.open_times[0][1])
    for since, clock in calendar.open_times[1:]:
        regular[opens.index >= since] = clock
    return opens[opens.dt.tz_convert(calendar.tz).dt.time.to_numpy() > regular]


@cache
def exchange(name: str) -> Exchange:
    import exchange_calendars
    from exchange_calendars.calendar_utils import global_calendar_dispatcher

    names = exchange_calendars.get_calendar_names()
    if name not in names:
        repair = did_you_mean(name, names) or "name an exchange"
        raise UsageError(
            f'unknown calendar "{name}"; {repair} Codes are those of exchange_calendars, such as "XNYS"'
        )
    code = exchange_calendars.resolve_alias(name)
    kind = global_calendar_dispatcher._calendar_factories.get(code)
    earliest, latest = (kind.bound_min(), kind.bound_max()) if kind else (None, None)
    return Exchange(
        code,
        max(_FIRST, earliest.date()) if earliest else _FIRST,
        min(_LAST, latest.date()) if latest else _LAST,
    )

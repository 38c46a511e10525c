"""The length of a bar, and the calendar arithmetic that goes with it. Times are epoch milliseconds."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from onbar.core.errors import UsageError

Times = NDArray[np.int64]

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

_UNIT_MS = {"mo": 30 * DAY, "w": WEEK, "d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}
_LONGEST = 36_600 * DAY
_FIRST_MONDAY = 4 * DAY
_FORMS = 'write a whole number and one of s, m, h, d, w or mo, such as "5m", "4h", "1d" or "1mo"'


@dataclass(frozen=True)
class Timeframe:
    """Always in its largest whole unit, so that "60m" equals "1h"."""

    count: int
    unit: str

    def __post_init__(self) -> None:
        if self.unit not in _UNIT_MS or not 0 < self.ms <= _LONGEST:
            raise UsageError(f'"{self}" is not a timeframe from 1 second to 100 years; {_FORMS}')
        if self.unit != "mo":
            length = self.ms
            unit = next(unit for unit, ms in _UNIT_MS.items() if unit != "mo" and length % ms == 0)
            object.__setattr__(self, "count", length // _UNIT_MS[unit])
            object.__setattr__(self, "unit", unit)

    @classmethod
    def parse(cls, text: "str | Timeframe") -> "Timeframe":
        if isinstance(text, Timeframe):
            return text
        found = re.fullmatch(r"([0-9]{1,9})(s|m|h|d|w|mo)", text) if isinstance(text, str) else None
        if not found:
            raise UsageError(f'"{str(text)[:40]}" is not a timeframe; {_FORMS}')
        return cls(int(found[1]), found[2])

    @property
    def ms(self) -> int:
        """The nominal length: a month counts 30 days."""
        return self.count * _UNIT_MS[self.unit]

    def __str__(self) -> str:
        return f"{self.count}{self.unit}"

    def close_times(self, open_ms: Times) -> Times:
        return self._shift(open_ms, 1)

    def open_times(self, close_ms: Times) -> Times:
        return self._shift(close_ms, -1)

    def period_starts(self, times: Times) -> Times:
        """The start of the period that holds each time: from midnight UTC, weeks from Monday."""
        if self.unit == "mo":
            return _month_starts(_months(times) // self.count * self.count)
        if self.ms < DAY:
            return times - times % DAY % self.ms
        return times - (times - (_FIRST_MONDAY if self.unit == "w" else 0)) % self.ms

    def is_multiple_of(self, shorter: "Timeframe") -> bool:
        if self.unit == "mo":
            return self.count % shorter.count == 0 if shorter.unit == "mo" else DAY % shorter.ms == 0
        return shorter.unit != "mo" and self.ms % shorter.ms == 0

    def _shift(self, times: Times, direction: int) -> Times:
        times = np.asarray(times, dtype=np.int64)
        if self.unit != "mo":
            return times + direction * self.ms
        month = _months(times)
        target = month + direction * self.count
        last_day = _month_starts(target + 1) - DAY + times % DAY
        same_day = _month_starts(target) + times - _month_starts(month)
        # East of Greenwich a month opens on the last UTC day of the one before, so last days stay last.
        return np.where(_months(times + DAY) > month, last_day, np.minimum(same_day, last_day))


def format_time(time: int) -> str:
    """ISO 8601 in UTC, for messages."""
    return f"{np.datetime_as_string(np.datetime64(int(time), 'ms'), 'ms' if time % SECOND else 's')}Z"


def _months(times: Times) -> Times:
    return times.astype("datetime64[ms]").astype("datetime64[M]").astype(np.int64)


def _month_starts(months: Times) -> Times:
    return months.astype("datetime64[M]").astype("datetime64[ms]").astype(np.int64)

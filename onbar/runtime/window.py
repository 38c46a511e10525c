"""Which bars a run covers, and which of them only warm it up."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from numbers import Real
from typing import Literal, get_args

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import UsageError
from onbar.market import Bars
from onbar.market.bars import EARLIEST, LATEST
from onbar.market.timeframe import DAY, format_time
from onbar.market.trading_dates import bar_name

Time = int | float | str | date
WarmupMode = Literal["all", "declared"]
"""What runs before a window: every earlier bar, or only the warm-up that the definition declares."""


class DateBound(int):
    """The instant at which a bare date starts or ends. Daily and longer bars go by the date itself."""

    date: int
    """The same bound in UTC, to compare with `Bars.trading_date`."""


def bar_index(bars: Bars, bound: int) -> int:
    """Of the first bar at or after a window's start or end."""
    if isinstance(bound, DateBound) and bars.trading_date is not None:
        return int(np.searchsorted(bars.trading_date, bound.date))
    return int(np.searchsorted(bars.time, bound))


def epoch_ms(value: Time, zone: tzinfo = UTC, *, is_end: bool = False) -> int:
    """`zone` is for a time that names none. As an end, a bare date includes that whole day."""
    if isinstance(value, DateBound):
        return value
    moment: object = value
    if isinstance(value, str):
        moment = _parse_time(value.strip())
    if isinstance(moment, date) and not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day) + timedelta(
            days=is_end and moment < date.max
        )
        if EARLIEST + DAY <= (midnight := round(moment.replace(tzinfo=UTC).timestamp() * 1000)) < LATEST:
            bound = DateBound(epoch_ms(moment, zone))
            bound.date = midnight
            return bound
    if isinstance(moment, datetime) and moment == moment:
        moment = round((moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp() * 1000)
    if isinstance(moment, Real) and not isinstance(moment, bool) and EARLIEST <= float(moment) < LATEST:
        return math.ceil(float(moment))
    raise UsageError(
        f"{str(value)[:60]!r} is not a time from 1700 to 2199; "
        'write "2024-03-11", "2024-03-11T09:30", "2024-03-11T09:30-04:00" or epoch milliseconds'
    )


def _parse_time(text: str) -> object:
    if re.fullmatch(r"-?[0-9]{11,14}", text):
        return int(text)
    if re.fullmatch(r"[0-9]{9,}", text):
        return None
    for parse in (date.fromisoformat, datetime.fromisoformat):
        try:
            return parse(text)
        except ValueError:
            continue
    return None


@dataclass(frozen=True)
class Warmup:
    bars: int
    days: int

    @classmethod
    def longest(cls, warmups: Iterable["Warmup"]) -> "Warmup":
        needs = [(each.bars, each.days) for each in warmups]
        return cls(max(bars for bars, _ in needs), max(days for _, days in needs))

    def count_in(self, bars: Bars, bars_before: int, first_time: int) -> int:
        """How many of these bars it takes up, in a run that had some before them."""
        by_days = int(np.searchsorted(bars.time, first_time + self.days * DAY))
        return min(len(bars), max(self.bars - bars_before, by_days))

    def __str__(self) -> str:
        parts = [f"{count:,} {unit}" for count, unit in ((self.bars, "bars"), (self.days, "days")) if count]
        return " and ".join(parts)


@dataclass(frozen=True)
class Selection:
    """The bars of one run."""

    bars: Bars
    """All that are processed."""
    earlier: int = 0
    """How many of them come before the result's own. They only build up state."""
    warmup_bars: int = 0
    """How many of the result's own are warm-up."""
    last_skipped: int | None = None
    """The opening time of the latest bar that was given, and left out for speed."""
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class Window:
    """A span of bars, by their opening times: from `start`, up to but not including `end`."""

    start: int | None = None
    end: int | None = None
    warmup: WarmupMode = "all"

    @classmethod
    def of(cls, start: Time | None, end: Time | None, warmup: WarmupMode = "all") -> "Window":
        if warmup not in get_args(WarmupMode):
            raise UsageError(f'warmup must be "all" or "declared", not {warmup!r:.60}')
        first = None if start is None else epoch_ms(start)
        last = None if end is None else epoch_ms(end, is_end=True)
        if first is not None and last is not None and first >= last:
            raise UsageError(f"the start, {format_time(first)}, is not before the end, {format_time(last)}")
        return cls(first, last, warmup)

    def select(self, bars: Bars, warmup: Warmup) -> Selection:
        """In either mode, the result covers the window and the declared warm-up before it."""
        first = 0 if self.start is None else bar_index(bars, self.start)
        stop = len(bars) if self.end is None else bar_index(bars, self.end)
        if first >= stop:
            return Selection(bars[:0], notices=(Notice("no_bars", _why_empty(bars)),))
        by_days = int(np.searchsorted(bars.time, bars.time[first] - warmup.days * DAY, side="right")) - 1
        begin = max(0, min(first - warmup.bars, by_days))
        chosen = bars[begin:stop]
        warm = max(first - begin, warmup.count_in(chosen, 0, int(chosen.time[0])))
        message = None
        if warm == len(chosen):
            message = f"the warm-up of {warmup} takes up all {len(chosen):,} bars, so no event counts"
        elif self.start is not None and warm > first - begin:
            message = (
                f"the data does not reach {warmup} before the start, "
                f"so events count only from {bar_name(chosen, chosen.time[warm])}"
            )
        repair = "give more bars, or a shorter warm-up"
        notices = (Notice("warmup_short", f"{message}; {repair}"),) if message else ()
        if self.warmup == "declared" and begin:
            return Selection(chosen, 0, warm, int(bars.time[begin - 1]), notices)
        return Selection(bars[:stop], begin, warm, None, notices)


def _why_empty(bars: Bars) -> str:
    if not len(bars):
        return "there are no bars to run on"
    span = f"{bar_name(bars, bars.time[0])} to {bar_name(bars, bars.time[-1])}"
    return f"no bar opens in the window: the data runs from {span}"

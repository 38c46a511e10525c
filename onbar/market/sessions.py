"""When a market trades: the windows of a session, for the engine and for aggregation alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain, count, groupby, islice, pairwise
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from onbar.core.errors import UsageError
from onbar.market.exchanges import Exchange, exchange
from onbar.market.timeframe import DAY, SECOND, Timeframe
from onbar.market.zones import zone

EVERY_DAY = (1, 2, 3, 4, 5, 6, 7)
MOST_BREAKS = 8
_EPOCH = date(1970, 1, 1)
_FIRST_MONDAY = date(1970, 1, 5)
_ONE_DAY = timedelta(1)
_NIGHT_ENDS = 6 * 60
"""Night sessions run past midnight, so hours before this count with the evening on which they began."""
_LONGEST_CLOSURE_DAYS = 31

Edges = tuple[int, ...]
"""The open, the start and end of each break, and the close."""


class Window(NamedTuple):
    """The hours of one trading date."""

    day: date
    edges: Edges
    is_early_close: bool


class Session(NamedTuple):
    key: str
    windows: list[Window]

    @property
    def open(self) -> int:
        return self.windows[0].edges[0]

    @property
    def close(self) -> int:
        return self.windows[-1].edges[-1]


class Closure(NamedTuple):
    """Hours that would be in a window on an ordinary day. Trading in them is worth a warning."""

    day: date
    open: int
    close: int
    kind: Literal["holiday", "weekend", "night"]
    """A holiday may be part of a day. A night is the start of a weekend, which `opensOn` would keep."""
    by_calendar: bool
    """False where the session's own `days` leave that date out."""


@dataclass(frozen=True)
class Hours:
    """`open`, `close` and `breaks` are minutes after midnight on the wall clock of `tz`."""

    open: int
    close: int
    tz: str
    days: tuple[int, ...] = EVERY_DAY
    calendar: str | None = None
    breaks: tuple[tuple[int, int], ...] = ()
    opens_on_trading_day: bool = False
    """An overnight window starts on the last trading day before its own, and not simply the day before."""

    def __post_init__(self) -> None:
        if any(earlier >= later for earlier, later in pairwise(self._minutes)):
            raise UsageError(
                "a session's breaks must each end after they start, lie between its open and its close, "
                "and not touch one another"
            )
        if self.opens_on_trading_day and not (self._is_overnight and self._names_days):
            raise UsageError(
                '"previousTradingDay" is for a session that opens the evening before and has days or a '
                "calendar to tell which days trade; add those, or leave it out"
            )

    def sessions(self, period: str, first: date, last: date) -> list[Session]:
        """Every session that trades in that range of dates, whole. `period` is a timeframe of whole days."""
        length = Timeframe.parse(period)
        if length.ms % DAY or length.ms > 366 * DAY:
            raise UsageError(
                f"with a session, a timeframe is under a day or whole days up to a year: not {period}"
            )
        if self.opens_on_trading_day:
            last += timedelta(_LONGEST_CLOSURE_DAYS)
        # The text decides, since a Timeframe makes "7d" a week, and here that is seven sessions.
        is_counted = self._names_days and length.ms > DAY and not period.endswith(("w", "mo"))
        if is_counted:
            numbers = self._number_by_count(length.ms // DAY, first, last)
        else:
            numbers = self._number_by_date(length, first, last)
        sessions = []
        for _, grouped in groupby(self._windows(list(numbers)), key=lambda window: numbers[window.day]):
            windows = list(grouped)
            sessions.append(Session(_key(windows[0].day, "d" if is_counted else length.unit), windows))
        return sessions

    def closures(self, first: date, last: date) -> Iterator[Closure]:
        market = self.market
        for day in _dates(first, last):
            if self._trades_on(day):
                if market and (market.late_open(day) or market.early_close(day)):
                    usual = self._usual_edges(day)
                    open, close = self._bounds(day, usual)
                    for part in _clip(usual, usual[0], open), _clip(usual, close, usual[-1]):
                        yield from (Closure(day, *span, "holiday", True) for span in _spans(part))
            elif day.isoweekday() in self.days and market and not market.is_weekend(day):
                usual = self._edges(day, day - _ONE_DAY)
                yield from (Closure(day, *span, "holiday", True) for span in _spans(usual))
            elif self._is_overnight or day.isoweekday() in self.days:
                yield from self._weekend_closures(day)

    @cached_property
    def market(self) -> Exchange | None:
        return None if self.calendar is None else exchange(self.calendar)

    @cached_property
    def _zone(self) -> ZoneInfo:
        return zone(self.tz)

    @property
    def _is_overnight(self) -> bool:
        return self.close <= self.open

    @property
    def _names_days(self) -> bool:
        return self.calendar is not None or len(self.days) < len(EVERY_DAY)

    @cached_property
    def _minutes(self) -> Edges:
        """From the midnight that begins the trading date, so the evening before is negative."""
        opening = self.open - 1440 * self._is_overnight
        breaks = sorted([opening + (edge - self.open) % 1440 for edge in pause] for pause in self.breaks)
        return opening, *chain.from_iterable(breaks), self.close

    def _trades_on(self, day: date) -> bool:
        return day.isoweekday() in self.days and (self.market is None or self.market.trades_on(day))

    def _number_by_date(self, length: Timeframe, first: date, last: date) -> dict[date, int]:
        """The trading days of whole periods, each with a number that its period shares."""
        starts = length.period_starts(np.array([midnight_utc(first), midnight_utc(last)]))
        first, stop = utc_date(int(starts[0])), utc_date(int(length.close_times(starts)[1]))
        days = list(filter(self._trades_on, _dates(first, stop - _ONE_DAY)))
        numbers = length.period_starts(np.array([midnight_utc(day) for day in days], dtype=np.int64))
        return dict(zip(days, numbers.tolist(), strict=True))

    def _number_by_count(self, size: int, first: date, last: date) -> dict[date, int]:
        """As above, `size` trading days to a period, counted from a fixed date and not from the bars."""

        def beyond(day: date, step: int, wanted: int) -> list[date]:
            return list(
                islice(filter(self._trades_on, (day + timedelta(n) for n in count(step, step))), wanted)
            )

        days = list(filter(self._trades_on, _dates(first, last)))
        if not days:
            return {}
        weekmask = [day in self.days for day in EVERY_DAY]
        earlier = int(np.busday_count(_FIRST_MONDAY, first, weekmask))
        if first < _FIRST_MONDAY:
            # Backwards, NumPy would count the Monday and leave out `first`.
            earlier = -int(np.busday_count(first, _FIRST_MONDAY, weekmask))
        earlier -= self.market.count_closed(first, self.days) if self.market else 0
        days = beyond(first, -1, earlier % size)[::-1] + days
        days += beyond(last, 1, -len(days) % size)
        return {day: index // size for index, day in enumerate(days)}

    def _windows(self, days: list[date]) -> Iterator[Window]:
        latest: tuple[int, ...] = ()
        for day in days:
            usual = self._usual_edges(day)
            open, close = self._bounds(day, usual)
            # A close that a clock change moved forward can pass the next open.
            edges = _clip(usual, max([open, *latest]), close)
            # A zone that crosses the date line skips a whole day.
            if edges and wall_instant(day, 0, self._zone) < wall_instant(day, 1440, self._zone):
                latest = edges[-1:]
                yield Window(day, edges, close < usual[-1])

    def _usual_edges(self, day: date) -> Edges:
        eve = day - _ONE_DAY
        if self.opens_on_trading_day:
            earlier = (day - timedelta(back) for back in range(1, _LONGEST_CLOSURE_DAYS + 1))
            eve = next(filter(self._trades_on, earlier), eve)
        return self._edges(day, eve)

    def _edges(self, day: date, eve: date) -> Edges:
        """`eve` is the day on whose evening an overnight window begins."""
        night = eve + _ONE_DAY
        return tuple(wall_instant(night if at < _NIGHT_ENDS else day, at, self._zone) for at in self._minutes)

    def _bounds(self, day: date, usual: Edges) -> tuple[int, int]:
        """The open and the close, after the calendar has had its say."""
        open, close = usual[0], usual[-1]
        if self.market is None:
            return open, close
        return max(open, self.market.late_open(day) or open), min(
            close, self.market.early_close(day) or close
        )

    def _weekend_closures(self, day: date) -> Iterator[Closure]:
        usual = self._edges(day, day - _ONE_DAY)
        is_lost = self._is_overnight and not self.opens_on_trading_day and self._trades_on(day - _ONE_DAY)
        dawn = wall_instant(day, _NIGHT_ENDS, self._zone) if is_lost else usual[0]
        by_calendar = day.isoweekday() in self.days
        for span in _spans(_clip(usual, usual[0], dawn)):
            yield Closure(day, *span, "night", by_calendar)
        for span in _spans(_clip(usual, dawn, usual[-1])):
            yield Closure(day, *span, "weekend", by_calendar)


def wall_instant(day: date, minutes: int, tz: ZoneInfo) -> int:
    """With fold 0, a skipped time moves forward by the gap, and a repeated one is the first."""
    wall = datetime(day.year, day.month, day.day, tzinfo=tz) + timedelta(minutes=minutes)
    return round(wall.timestamp()) * SECOND


def midnight_utc(day: date) -> int:
    return (day - _EPOCH).days * DAY


def utc_date(time: int) -> date:
    return _EPOCH + timedelta(time // DAY)


def _dates(first: date, last: date) -> Iterator[date]:
    return map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))


def _spans(edges: Edges) -> Iterator[tuple[int, int]]:
    return zip(edges[::2], edges[1::2], strict=True)


def _clip(edges: Edges, start: int, end: int) -> Edges:
    """The hours between those instants. A clock change can empty a span, or make two overlap."""
    kept: list[int] = []
    for open, close in _spans(edges):
        open, close = max(open, start), min(close, end)
        if open < close:
            kept += open, close
            start = close
    return tuple(kept)


def _key(day: date, unit: str) -> str:
    if unit == "w":
        year, week, _ = day.isocalendar()
        return f"{year}-W{week:02}"
    return day.isoformat()[: 7 if unit == "mo" else 10]

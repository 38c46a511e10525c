"""Answers an engine's questions about zones and sessions. It serves timeframes as well."""

import json
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import ConfigDict, Field, RootModel, StringConstraints

from onbar.core.errors import UsageError
from onbar.market import Timeframe
from onbar.market.timeframe import DAY, SECOND
from onbar.market.zones import zone
from onbar.runtime.exchanges import exchange
from onbar.runtime.replies import Message, parse, violation

_Name = Annotated[str, StringConstraints(max_length=80)]
_Year = Annotated[int, Field(ge=1699, le=2300)]
_Minutes = Annotated[int, Field(ge=0, le=1440)]
_EPOCH = date(1970, 1, 1)
_MOST_QUESTION_CHARS = 2000


class _Question(Message):
    model_config = ConfigDict(frozen=True)
    tz: _Name


class _Offsets(_Question):
    ask: Literal["offsets"]
    year: _Year


class _Coverage(_Question):
    ask: Literal["coverage"]
    calendar: _Name | None


class _Windows(_Question):
    ask: Literal["windows"]
    year: _Year
    open: _Minutes
    close: _Minutes
    days: Annotated[tuple[Annotated[int, Field(ge=1, le=7)], ...], Field(max_length=7)]
    calendar: _Name | None
    period: _Name


class _AnyQuestion(RootModel[Annotated[_Offsets | _Coverage | _Windows, Field(discriminator="ask")]]):
    model_config = ConfigDict(defer_build=True)


def answer(text: str, sent: tuple[int, int] | None) -> str:
    """`sent` is the span of the bars that the engine has had, outside which it needs no window."""
    if len(text) > _MOST_QUESTION_CHARS:
        raise violation("its question is too long")
    question = parse(_AnyQuestion, text).root
    if isinstance(question, _Windows):
        year = _year_start(question.year), _year_start(question.year + 1)
        if sent is None or year[1] <= sent[0] or year[0] > sent[1]:
            raise violation(f"it asked for the sessions of {question.year}, and has no bar of that year")
    return _answer(question)


@lru_cache(maxsize=1024)
def _answer(question: _Offsets | _Coverage | _Windows) -> str:
    try:
        tz = zone(question.tz)
        if isinstance(question, _Offsets):
            return json.dumps({"spans": _offset_spans(tz, question.year)})
        if isinstance(question, _Coverage):
            return json.dumps(
                {"coverage": None if question.calendar is None else _coverage(question.calendar, tz)}
            )
        return json.dumps({"windows": _window_rows(question)})
    except UsageError as error:
        if isinstance(question, _Windows):
            raise violation(f"it asked for the windows of a session that cannot be: {error}") from None
        return json.dumps({"refusal": str(error)})


def _year_start(year: int) -> int:
    return (date(year, 1, 1) - _EPOCH).days * DAY


def _offset_spans(tz: ZoneInfo, year: int) -> list[dict[str, int]]:
    def offset(time: int) -> int:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=time)
        return (moment.astimezone(tz).utcoffset() or timedelta()) // timedelta(milliseconds=1)

    start, end = _year_start(year), _year_start(year + 1)
    edges = [start]
    # No zone has changed its clocks twice within three days.
    samples = [(time, offset(time)) for time in [*range(start, end, 3 * DAY), end - SECOND]]
    for (low, before), (high, after) in pairwise(samples):
        if before != after:
            while high - low > SECOND:
                middle = (low + high) // (2 * SECOND) * SECOND
                low, high = (middle, high) if offset(middle) == before else (low, middle)
            edges.append(high)
    return [{"from": edge, "to": later, "offset": offset(edge)} for edge, later in pairwise([*edges, end])]


def _coverage(name: str, tz: ZoneInfo) -> dict[str, object]:
    known = exchange(name)
    problem = (
        f'the calendar "{name}" knows only {known.first} to {known.last}, and this bar is outside that; '
        "run on a window within it, or use days instead"
    )
    return {"from": _instant(known.first, 0, tz), "to": _instant(known.last, 1440, tz), "problem": problem}


def _instant(day: date, minutes: int, tz: ZoneInfo) -> int:
    """With fold 0, a skipped time moves forward by the gap, and a repeated one is the first."""
    wall = datetime(day.year, day.month, day.day, tzinfo=tz) + timedelta(minutes=minutes)
    return round(wall.timestamp()) * SECOND


class _Window(NamedTuple):
    day: date
    open: int
    close: int


def _windows(rule: _Windows, first: date, last: date) -> list[_Window]:
    tz = zone(rule.tz)
    market = None if rule.calendar is None else exchange(rule.calendar)
    opening = rule.open - 1440 if rule.close <= rule.open else rule.open
    windows: list[_Window] = []
    for day in map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)):
        if day.isoweekday() not in rule.days or (market and not market.trades_on(day)):
            continue
        open, close = _instant(day, opening, tz), _instant(day, rule.close, tz)
        if market:
            close = min(close, market.early_close(day) or close)
        if windows:
            # A close that a clock change moved forward can pass the next open.
            open = max(open, windows[-1].close)
        # A zone that crosses the date line skips a whole day.
        if open < close and _instant(day, 0, tz) < _instant(day, 1440, tz):
            windows.append(_Window(day, open, close))
    return windows


def _window_rows(rule: _Windows) -> list[tuple[int, int, int, int, int, str]]:
    """Each with its session's open, close and key. A session is whole, even where it leaves the year."""
    period = Timeframe.parse(rule.period)
    if period.ms % DAY or period.ms > 366 * DAY:
        raise UsageError(f"{period} is not a session's period")
    near = np.array([_year_start(rule.year) - 3 * DAY, _year_start(rule.year + 1) + 2 * DAY])
    starts = period.period_starts(near)
    first, stop = int(starts[0]) // DAY, int(period.close_times(starts)[1]) // DAY
    windows = _windows(rule, _EPOCH + timedelta(first), _EPOCH + timedelta(stop - 1))
    days = np.array([(window.day - _EPOCH).days for window in windows], dtype=np.int64)
    rows = []
    sessions = zip(period.period_starts(days * DAY).tolist(), days.tolist(), windows, strict=True)
    for _, grouped in groupby(sessions, key=lambda entry: entry[0]):
        session = [(day, window) for _, day, window in grouped]
        whole = session[0][1].open, session[-1][1].close, _key(session[0][1].day, period)
        rows += [(day, window.open, window.close, *whole) for day, window in session]
    return rows


def _key(day: date, period: Timeframe) -> str:
    if period.unit == "w":
        year, week, _ = day.isocalendar()
        return f"{year}-W{week:02}"
    return day.isoformat()[: 7 if period.unit == "mo" else 10]

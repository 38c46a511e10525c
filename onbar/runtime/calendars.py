"""Answers an engine's questions about zones and sessions. It serves timeframes as well."""

import json
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, RootModel, StringConstraints

from onbar.core.errors import UsageError
from onbar.market.exchanges import Exchange
from onbar.market.sessions import MOST_BREAKS, Hours, midnight_utc, wall_instant
from onbar.market.timeframe import DAY, SECOND
from onbar.market.zones import zone
from onbar.runtime.replies import Message, parse, violation

_Name = Annotated[str, StringConstraints(max_length=80)]
_Year = Annotated[int, Field(ge=1699, le=2300)]
_Minutes = Annotated[int, Field(ge=0, le=1440)]
# A weekly bar at the turn of a year covers dates beyond it.
_MARGIN = timedelta(7)
_MOST_QUESTION_CHARS = 2000


class _Question(Message):
    model_config = ConfigDict(frozen=True)
    tz: _Name


class _Offsets(_Question):
    ask: Literal["offsets"]
    year: _Year


class _Session(_Question):
    open: _Minutes
    close: _Minutes
    days: Annotated[tuple[Annotated[int, Field(ge=1, le=7)], ...], Field(max_length=7)]
    calendar: _Name | None
    breaks: Annotated[tuple[tuple[_Minutes, _Minutes], ...], Field(max_length=MOST_BREAKS)]
    opens_on_trading_day: bool
    period: _Name

    def hours(self) -> Hours:
        return Hours(**self.model_dump(exclude={"ask", "year", "period"}))


class _Coverage(_Session):
    ask: Literal["coverage"]


class _Windows(_Session):
    ask: Literal["windows"]
    year: _Year


class _AnyQuestion(RootModel[Annotated[_Offsets | _Coverage | _Windows, Field(discriminator="ask")]]):
    model_config = ConfigDict(defer_build=True)


def answer(text: str, sent: tuple[int, int] | None) -> str:
    """`sent` is the span of the bars that the engine has had, outside which it needs no window."""
    if len(text) > _MOST_QUESTION_CHARS:
        raise violation("its question is too long")
    question = parse(_AnyQuestion, text).root
    if isinstance(question, _Windows):
        # A bar's trading date can be in the year next to that of its time.
        year = _year_start(question.year - 1), _year_start(question.year + 2)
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
            market = question.hours().market
            return json.dumps({"coverage": market and _coverage(market, tz)})
        return json.dumps(_year_of_windows(question))
    except UsageError as error:
        if isinstance(question, _Windows):
            raise violation(f"it asked for the windows of a session that cannot be: {error}") from None
        return json.dumps({"refusal": str(error)})


def _year_start(year: int) -> int:
    return midnight_utc(date(year, 1, 1))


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


def _coverage(known: Exchange, tz: ZoneInfo) -> dict[str, object]:
    return {
        "from": wall_instant(known.first, 0, tz),
        "to": wall_instant(known.last, 1440, tz),
        "tooEarly": known.why_unknown(is_later=False),
        "tooLate": known.why_unknown(is_later=True),
    }


def _year_of_windows(question: _Windows) -> dict[str, object]:
    """As rows, which stdlib/js/time/windows.js names. A session is whole, even where it leaves the year."""
    hours = question.hours()
    first, last = date(question.year, 1, 1) - _MARGIN, date(question.year, 12, 31) + _MARGIN
    rows = []
    for session in hours.sessions(question.period, first, last):
        whole = session.open, session.close, session.key, session.windows[-1].is_early_close
        rows += [(midnight_utc(window.day), window.edges, *whole) for window in session.windows]
    closures = [(midnight_utc(day), *rest) for day, *rest in hours.closures(first, last)]
    return {"windows": rows, "closures": closures}

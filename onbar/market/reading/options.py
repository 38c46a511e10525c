"""What the user said about a file. One `Options` travels from a command, a call or a job to the reader."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypedDict
from zoneinfo import ZoneInfo

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.market.columns import PRICES, checked_tick_size
from onbar.market.session_text import parse_session, session_text
from onbar.market.sessions import Hours
from onbar.market.timeframe import HOUR, MINUTE, Timeframe
from onbar.market.zones import shifted_zone

ROLES = ("time", "date", "open", "high", "low", "close", "volume", "symbol")
ColumnNames = Mapping[str, str | int] | Iterable[str]

_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


class Keywords(TypedDict, total=False):
    """The fields of `Options`, so that editors and type checkers know them as keyword arguments."""

    tz: str | None
    stamp: str | None
    tf: str | None
    symbol: str | None
    dayfirst: bool | None
    decimal: str | None
    timeframe: str | None
    opens: str | None
    columns: ColumnNames | None
    encoding: str | None
    session: str | Mapping[str, object] | None
    tick_size: float | None


@dataclass(frozen=True)
class Options:
    """A new field goes last, since `DataFile` takes these by position too."""

    tz: str | None = None
    """The IANA zone of times that name none, perhaps with a shift in hours: "America/New_York+7"."""
    stamp: str | None = None
    """Which end of its bar a row's time is: "open" (the default) or "close"."""
    tf: str | None = None
    """A longer timeframe to aggregate up to."""
    symbol: str | None = None
    """Which of the file's symbols to take, or a name for the bars where it has none."""
    dayfirst: bool | None = None
    """Whether 03/04/2024 is 3 April. By default the whole column decides."""
    decimal: str | None = None
    """The decimal mark: "point" or "comma". By default the numbers decide."""
    timeframe: str | None = None
    """The length of the file's own bars, which is otherwise inferred."""
    opens: str | None = None
    """With stamp="close": when the market opens, such as "09:30" in `tz`."""
    columns: ColumnNames | None = None
    """A column's name or number for each role, as {"volume": "Up+Down"} or as ["volume=Up+Down"]."""
    encoding: str | None = None
    """The encoding of a text file, which is otherwise detected."""
    session: str | Mapping[str, object] | None = None
    """The hours to keep and to aggregate by, such as "XNYS" or "17:00-17:00 America/New_York Mon-Fri"."""
    tick_size: float | None = None
    """The smallest step of the price, which a definition reads as `ctx.tickSize`."""

    def __post_init__(self) -> None:
        if self.columns is not None:
            # A tuple, since options are compared and hashed.
            object.__setattr__(self, "columns", tuple(map("=".join, self.column_names.items())))
        checked_tick_size(self.tick_size)
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.stamp not in (None, "open", "close"):
            raise UsageError(f'--stamp is "open" or "close", not "{self.stamp}"')
        if self.decimal is not None and self.decimal not in _MARKS:
            raise UsageError(f'--decimal is "point" or "comma", not "{self.decimal}"')
        if self.dayfirst not in (None, True, False):
            raise UsageError(f"dayfirst is True, False or None, not {self.dayfirst!r}")
        if not isinstance(self.symbol, str | None):
            raise UsageError(f"symbol must be text, not {self.symbol!r}")
        if self.opens is not None and not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", str(self.opens)):
            raise UsageError(f'--opens is a time of day such as 09:30, not "{self.opens}"')
        if self.opens is not None and not self.stamped_at_close:
            raise UsageError("--opens places bars that are stamped at their close, so it needs --stamp close")
        object.__setattr__(self, "symbol", self.symbol or None)
        if self.tz is not None:
            shifted_zone(self.tz)
        for length in (self.tf, self.timeframe):
            if length is not None:
                Timeframe.parse(length)
        if self.session is not None:
            object.__setattr__(self, "session", text := session_text(self.session))
            parse_session(text, self.tz)

    @property
    def hours(self) -> Hours | None:
        return None if self.session is None else parse_session(session_text(self.session), self.tz)

    @property
    def zone(self) -> ZoneInfo | None:
        return None if self.tz is None else shifted_zone(self.tz)

    @property
    def column_names(self) -> dict[str, str]:
        return _column_names(() if self.columns is None else self.columns)

    @property
    def numbers_in_bar(self) -> int:
        """How many numbers show that a row is a bar. With --column, one column may give every price."""
        return min(3, len({self.column_names.get(price, price) for price in PRICES}))

    @property
    def stamped_at_close(self) -> bool:
        return self.stamp == "close"

    @property
    def opening(self) -> int | None:
        """`opens` in ms after midnight."""
        return None if self.opens is None else int(self.opens[:-3]) * HOUR + int(self.opens[-2:]) * MINUTE

    @property
    def decimal_mark(self) -> str | None:
        return None if self.decimal is None else _MARKS[self.decimal]

    @property
    def own_timeframe(self) -> Timeframe | None:
        return None if self.timeframe is None else Timeframe.parse(self.timeframe)


def _column_names(given: ColumnNames) -> dict[str, str]:
    if isinstance(given, Mapping):
        given = [f"{role}={name}" for role, name in given.items()]
    elif isinstance(given, str) or not isinstance(given, Iterable):
        given = [str(given)]
    names: dict[str, str] = {}
    for text in given:
        role, _, name = (part.strip() for part in str(text).partition("="))
        role = role.lower()
        if not name:
            raise UsageError(f'--column takes ROLE=NAME, such as --column close=Last, not "{text}"')
        if role not in ROLES:
            repair = did_you_mean(role, ROLES) or "the role comes first, as in --column close=Last"
            raise UsageError(f'--column: "{role}" is not one of the roles {", ".join(ROLES)}; {repair}')
        if role in names:
            raise UsageError(f"--column gives the {role} twice")
        names[role] = name
    return names


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError):
        raise UsageError(
            f'--encoding "{name}" is not a text encoding; give one such as utf-8, utf-16, cp1252 or shift_jis'
        ) from None

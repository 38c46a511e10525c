"""What the user said about a file. One `Options` travels from a command, a call or a job to the reader."""

import re
from dataclasses import dataclass
from typing import TypedDict
from zoneinfo import ZoneInfo

from onbar.core.errors import UsageError
from onbar.market.timeframe import HOUR, MINUTE, Timeframe
from onbar.market.zones import zone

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


@dataclass(frozen=True)
class Options:
    """A new field goes last, since `DataFile` takes these by position too."""

    tz: str | None = None
    """The IANA zone of times that name none."""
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

    def __post_init__(self) -> None:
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
            zone(self.tz)
        for length in (self.tf, self.timeframe):
            if length is not None:
                Timeframe.parse(length)

    @property
    def zone(self) -> ZoneInfo | None:
        return None if self.tz is None else zone(self.tz)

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

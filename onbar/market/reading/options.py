"""What the user said about a file."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from onbar.core.errors import UsageError
from onbar.market.timeframe import Timeframe
from onbar.market.zones import zone

_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


@dataclass(frozen=True)
class Options:
    zone: ZoneInfo | None
    stamped_at_close: bool
    tf: Timeframe | None
    symbol: str | None
    dayfirst: bool | None
    decimal_mark: str | None
    timeframe: Timeframe | None

    @classmethod
    def checked(
        cls,
        tz: str | None,
        stamp: str | None,
        tf: str | None,
        symbol: str | None,
        dayfirst: bool | None,
        decimal: str | None,
        timeframe: str | None,
    ) -> "Options":
        if stamp not in (None, "open", "close"):
            raise UsageError(f'--stamp is "open" or "close", not "{stamp}"')
        if decimal is not None and decimal not in _MARKS:
            raise UsageError(f'--decimal is "point" or "comma", not "{decimal}"')
        if dayfirst not in (None, True, False):
            raise UsageError(f"dayfirst is True, False or None, not {dayfirst!r}")
        if not isinstance(symbol, str | None):
            raise UsageError(f"symbol must be text, not {symbol!r}")
        return cls(
            None if tz is None else zone(tz),
            stamp == "close",
            None if tf is None else Timeframe.parse(tf),
            symbol or None,
            dayfirst,
            None if decimal is None else _MARKS[decimal],
            None if timeframe is None else Timeframe.parse(timeframe),
        )

"""Times as tools take them, and the zone in which they show them."""

import re
from collections.abc import Mapping
from datetime import tzinfo
from functools import partial
from typing import Annotated

from pydantic import Field, PlainValidator, WithJsonSchema

from onbar.chart.describe import describe_time
from onbar.chart.state import MAX_TIME_MS
from onbar.market import Bars
from onbar.market.zones import zone, zone_names
from onbar.tools.arguments import Arguments
from onbar.tools.results import Refusal

_ZONE_LITERAL = re.compile(r"""["'`]([A-Z][a-z]+/[\w/+-]{1,50})["'`]""")
_EXCHANGE_PRESETS = ("equity-5m", "equity-1d", "fx-15m")


def _instant(value: object, *, is_end: bool) -> int:
    from onbar.runtime.window import epoch_ms

    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and abs(value) <= MAX_TIME_MS:
        return value
    if not isinstance(value, str):
        raise ValueError('a time is whole epoch milliseconds, or text such as "2024-03-11T09:30-04:00"')
    return epoch_ms(value, is_end=is_end)


_SCHEMA = WithJsonSchema({"type": ["integer", "string"]})
Time = Annotated[int, PlainValidator(partial(_instant, is_end=False)), _SCHEMA]
"""Epoch milliseconds, or ISO text, which is in UTC unless it has an offset."""
EndTime = Annotated[int, PlainValidator(partial(_instant, is_end=True)), _SCHEMA]
"""As `Time`, but a bare date stands for the end of that day."""


class TimeSpan(Arguments):
    start: Annotated[Time | None, Field(alias="from")] = None
    """The first bar: epoch milliseconds, or ISO text such as 2024-03-11T09:30-04:00 (with no offset, UTC)."""
    end: Annotated[EndTime | None, Field(alias="to")] = None
    """The last bar. A date includes that whole day."""

    @property
    def is_bounded(self) -> bool:
        return self.start is not None or self.end is not None

    def rows(self, bars: Bars) -> slice:
        """The bars that the span touches. Refuses where there is none."""
        from onbar.runtime.window import DateBound, bar_index

        first, stop = 0, len(bars)
        if isinstance(self.start, DateBound):
            first = bar_index(bars, self.start)
        elif self.start is not None:
            first = int(bars.close_time.searchsorted(self.start, side="right"))
        if self.end is not None:
            stop = bar_index(bars, self.end if isinstance(self.end, DateBound) else self.end + 1)
        if first >= stop:
            raise Refusal(f"No bar lies between from and to. {bars_span(bars)}")
        return slice(first, stop)


def bars_span(bars: Bars) -> str:
    if not len(bars):
        return "No bars were calculated."
    return f"The bars run from {describe_time(bars.time[0], bars)} to {describe_time(bars.time[-1], bars)}."


def on_bars(time: int, bars: Bars) -> int:
    """A daily bar's date becomes its opening, which may fall on another date in UTC."""
    from onbar.runtime.window import DateBound, bar_index

    if isinstance(time, DateBound) and bars.trading_date is not None:
        index = bar_index(bars, time)
        if index < len(bars) and bars.trading_date[index] == time.date:
            return int(bars.time[index])
    return int(time)


def local_zone(files: Mapping[str, str], market: str) -> tzinfo | None:
    """The first zone that the definition names, which is the clock that its author thinks in."""
    sources = (text for path, text in files.items() if path.endswith((".js", ".ts")))
    named = (name for text in sources for name in _ZONE_LITERAL.findall(text) if name in zone_names())
    name = next(named, "America/New_York" if market in _EXCHANGE_PRESETS else None)
    return None if name is None else zone(name)

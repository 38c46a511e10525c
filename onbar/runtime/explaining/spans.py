"""Which bars a replay is asked about."""

from dataclasses import dataclass

from onbar.core.errors import UsageError
from onbar.market import Bars
from onbar.market.timeframe import DAY, Timeframe, format_time
from onbar.market.trading_dates import bar_name, dates_covered, format_date
from onbar.runtime.window import DateBound, Selection, Time, Warmup, Window, bar_index, epoch_ms


@dataclass(frozen=True)
class Span(Window):
    """Exactly the bars from index `first` up to `stop`, after all the earlier ones and with no warm-up."""

    first: int = 0
    stop: int = 0

    @classmethod
    def between(cls, bars: Bars, start: Time | None, end: Time | None) -> "Span":
        window = Window.of(start, end)
        first = 0 if window.start is None else bar_index(bars, window.start)
        stop = len(bars) if window.end is None else bar_index(bars, window.end)
        if first >= stop:
            raise UsageError(f"no bar opens in that range of time: {_extent(bars)}")
        return cls(first=first, stop=stop)

    def select(self, bars: Bars, warmup: Warmup) -> Selection:
        return Selection(bars[: self.stop], self.first)


def bar_at(bars: Bars, at: Time) -> int:
    """The index of the bar that contains a time. For daily and longer bars, a date is a trading date."""
    time = epoch_ms(at)
    if isinstance(time, DateBound) and bars.trading_date is not None:
        (starts, ends), time = dates_covered(bars.trading_date, Timeframe.parse(bars.timeframe)), time.date
        asked = format_date(time)
    else:
        starts, ends, asked = bars.time, bars.close_time, format_time(time)
    index = int(starts.searchsorted(time, side="right")) - 1
    if index >= 0 and time < ends[index]:
        return index
    if index < 0 or index == len(bars) - 1:
        is_first_day = len(bars) and isinstance(time, DateBound) and time < starts[0] < time + DAY
        raise UsageError(f"no bar contains {asked}: {_extent(bars)}" + "; add a time of day" * is_first_day)
    before, after = (bar_name(bars, int(each)) for each in bars.time[index : index + 2])
    raise UsageError(f"no bar contains {asked}: the one before is {before}, and the one after is {after}")


def _extent(bars: Bars) -> str:
    if not len(bars):
        return "there are no bars"
    return f"the data runs from {bar_name(bars, bars.time[0])} to {bar_name(bars, bars.time[-1])}"

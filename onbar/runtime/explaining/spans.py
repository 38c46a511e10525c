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


def bar_containing(bars: Bars, time: int) -> int | None:
    """For daily and longer bars, a date is a trading date."""
    index, is_inside = _latest_bar(bars, time)
    return index if is_inside else None


def _latest_bar(bars: Bars, time: int) -> tuple[int, bool]:
    """The last bar that begins by that time, or -1, and whether it contains the time."""
    starts, ends = bars.time, bars.close_time
    if isinstance(time, DateBound) and bars.trading_date is not None:
        (starts, ends), time = dates_covered(bars.trading_date, Timeframe.parse(bars.timeframe)), time.date
    index = int(starts.searchsorted(time, side="right")) - 1
    return index, index >= 0 and bool(time < ends[index])


def bar_at(bars: Bars, at: Time) -> int:
    """As `bar_containing`, but where there is none it raises, and names the nearest."""
    time = epoch_ms(at)
    index, is_inside = _latest_bar(bars, time)
    if is_inside:
        return index
    is_dated = bars.trading_date is not None
    asked = format_date(time.date) if isinstance(time, DateBound) and is_dated else format_time(time)
    if index < 0 or index == len(bars) - 1:
        is_first_day = (
            isinstance(time, DateBound) and not is_dated and len(bars) and 0 < bars.time[0] - time < DAY
        )
        raise UsageError(f"no bar contains {asked}: {_extent(bars)}" + "; add a time of day" * is_first_day)
    before, after = (bar_name(bars, int(each)) for each in bars.time[index : index + 2])
    raise UsageError(f"no bar contains {asked}: the one before is {before}, and the one after is {after}")


def _extent(bars: Bars) -> str:
    if not len(bars):
        return "there are no bars"
    return f"the data runs from {bar_name(bars, bars.time[0])} to {bar_name(bars, bars.time[-1])}"

"""A slice of bars on its way through an engine, and what comes of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from onbar.market import Bars
from onbar.market.bars import Values
from onbar.market.timeframe import format_time
from onbar.runtime.engine import encode_columns
from onbar.runtime.feeds import Feed
from onbar.runtime.others import Closed
from onbar.runtime.per_bar import SliceNumbers
from onbar.runtime.replies import Page, SliceReply
from onbar.runtime.result import Failure


@dataclass
class Slice:
    first: int
    """Its first bar's index in the run."""
    bars: Bars
    is_warmup: bool
    begins_result: bool
    result_from: int | None = None
    """If these bars come before the result's own, the opening time of the first of those."""
    ends_push: bool = False
    """If so, its reply brings the summary along, which saves a round trip."""

    @cached_property
    def columns(self) -> tuple[bytes, bytes]:
        return encode_columns(self.bars)

    @cached_property
    def times(self) -> list[int]:
        times: list[int] = self.bars.time.tolist()
        return times

    def head(self, count: int) -> Bars:
        return self.bars if count == len(self.bars) else self.bars[:count]

    def stamp(self, failure: Failure, index: int) -> Failure:
        at = min(max(index - self.first, 0), len(self.bars) - 1)
        return replace(failure, bar_index=self.first + at, bar_time=int(self.bars.time[at]))


@dataclass
class Outcome:
    """What came of running one slice in one engine."""

    piece: Slice
    processed: int = 0
    reply: SliceReply | None = None
    numbers: SliceNumbers | None = None
    series: list[Values] = field(default_factory=list)
    """Those of its columns that a dependent can read."""
    feed: Feed | None = None
    """What a dependent is sent."""
    symbols: dict[str, Closed] = field(default_factory=dict)
    """The bars of other symbols that it is to be sent, by alias."""
    failure: Failure | None = None
    """What ended the run."""
    is_stopped: bool = False


class Sink(Protocol):
    """Takes an engine's checked rows. `take` may raise FailedError or OverBudgetError."""

    def take(self, page: Page, piece: Slice) -> None: ...

    def finish(self, outcome: Outcome) -> None: ...


class BarSpan:
    """Describes a slice in an error message. The text is made only if the slice fails."""

    def __init__(self, bars: Bars) -> None:
        self._bars = bars

    def __str__(self) -> str:
        return f"the bars from {format_time(self._bars.time[0])} to {format_time(self._bars.time[-1])}"

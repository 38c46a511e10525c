"""Runs an indicator on the periods of a timeframe, or on another symbol, for one dependent."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from onbar.core.constants import ROW_COLUMNS
from onbar.core.manifest import DependencyTimeframe
from onbar.market import Bars
from onbar.market.bars import Values
from onbar.market.extra import with_columns
from onbar.market.periods import Periods
from onbar.runtime.others import Closed
from onbar.runtime.pipeline import Stage, run_stages
from onbar.runtime.relay import Relay
from onbar.runtime.replies import Page
from onbar.runtime.slices import Outcome, Slice

_START = ROW_COLUMNS["puts"].index("start")


class Resampled:
    """Its rows reach the dependent on the bars that close its own, and its series by period."""

    def __init__(
        self, on: DependencyTimeframe, stages: list[Stage], cut: Callable[[Bars], Iterator[Bars]]
    ) -> None:
        """`stages` are the indicator's dependencies and then itself, and `cut` makes slices of bars."""
        self._symbol = on.symbol
        self._periods = None if on.symbol else Periods(on.tf or "", on.session)
        self._stages = stages
        self._cut = cut
        self._relay = Relay(stages[-1].node, 1)
        self._done = 0
        self._is_stopped = False
        self._closing: list[int] = []
        """For each period of the dependent's slice, the index in the run of the bar that closes it."""
        self._series: list[list[Values]] = []

    def advance(self, piece: Slice, symbols: dict[str, Closed]) -> Outcome | None:
        if self._is_stopped:
            return None
        if self._periods:
            bars, closing = self._periods.take(with_columns(piece.bars, self._stages[-1].node.columns))
        else:
            bars, counts = symbols[self._symbol or ""]
            closing = np.repeat(np.arange(len(counts)), counts)
        self._closing, self._series = (piece.first + closing).tolist(), []
        whole = Outcome(piece, len(piece.bars))
        for outcome in run_stages(self._stages, self._slices(bars, piece), self):
            self._is_stopped = outcome.is_stopped
            if failure := outcome.failure:
                index = self._closing[(failure.bar_index or 0) - self._done]
                whole.failure = piece.stamp(failure, index)
        self._done += len(bars)
        whole.series = [np.concatenate(parts) for parts in zip(*self._series, strict=True)]
        self._relay.finish(whole)
        return whole

    def take(self, page: Page, piece: Slice) -> None:
        def moved(rows: list[Any]) -> list[Any]:
            return [(self._closing[row[0] - self._done], *row[1:]) for row in rows]

        # An item with no start is drawn from its own bar, which the dependent would take for one of its own.
        puts = [
            row
            if row[_START] is not None
            else (*row[:_START], piece.bars.time.item(row[0] - piece.first), *row[_START + 1 :])
            for row in page.puts
        ]
        rows = {"puts": moved(puts), "ends": moved(page.ends), "failures": moved(page.failures)}
        self._relay.take(page.model_copy(update=rows), piece)

    def finish(self, outcome: Outcome) -> None:
        if outcome.reply:
            self._series.append(outcome.series)

    def _slices(self, bars: Bars, like: Slice) -> Iterator[Slice]:
        first = self._done
        for part in self._cut(bars):
            yield Slice(first, part, like.is_warmup, begins_result=False)
            first += len(part)

"""The calls of a `Runtime` that answer a question by a replay."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import overload

from onbar.core.errors import UsageError
from onbar.core.resolver import Resolver
from onbar.linker import load
from onbar.market import Bars
from onbar.runtime.base import RuntimeBase, Source, checked_bars
from onbar.runtime.explaining.records import Explanation, Funnel, LogRange, Probe
from onbar.runtime.explaining.replay import Replay
from onbar.runtime.explaining.spans import Span
from onbar.runtime.others import Others
from onbar.runtime.params import Params
from onbar.runtime.window import Time, Window
from onbar.sandbox import Cancellation


class Explaining(RuntimeBase):
    @overload
    def explain(
        self,
        definition: Source,
        bars: Bars,
        params: Params | None = None,
        *,
        at: Time,
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
    ) -> Explanation: ...

    @overload
    def explain(
        self,
        definition: Source,
        bars: Bars,
        params: Params | None = None,
        *,
        at: None = None,
        start: Time | None = None,
        end: Time | None = None,
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
    ) -> Funnel: ...

    def explain(
        self,
        definition: Source,
        bars: Bars,
        params: Params | None = None,
        *,
        at: Time | None = None,
        start: Time | None = None,
        end: Time | None = None,
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
    ) -> Explanation | Funnel:
        """Why the bar that contains `at` did or did not emit. With no time, the funnel of a window."""
        if at is not None and (start is not None or end is not None):
            raise UsageError("give a time to explain one bar, or a start and an end for the funnel, not both")
        with self._replay(
            definition, checked_bars(bars, tick_size), others, params, resolver, cancel
        ) as replay:
            return replay.funnel(Window.of(start, end)) if at is None else replay.explain(at)

    def probe(
        self,
        definition: Source,
        bars: Bars,
        expression: str,
        params: Params | None = None,
        *,
        start: Time | None = None,
        end: Time | None = None,
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
    ) -> Probe:
        """An expression's value after onBar, on each bar of a range. It sees the entry's top-level names."""
        with self._replay(
            definition, checked_bars(bars, tick_size), others, params, resolver, cancel
        ) as replay:
            return replay.probe(expression, Span.between(bars, start, end))

    def logs(
        self,
        definition: Source,
        bars: Bars,
        params: Params | None = None,
        *,
        start: Time | None = None,
        end: Time | None = None,
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
    ) -> LogRange:
        """What the bars of a range logged, however many lines came before them."""
        with self._replay(
            definition, checked_bars(bars, tick_size), others, params, resolver, cancel
        ) as replay:
            return replay.logs(Span.between(bars, start, end))

    @contextmanager
    def _replay(
        self,
        definition: Source,
        bars: Bars,
        others: Others | None,
        params: Params | None,
        resolver: Resolver | None,
        cancel: Cancellation | None,
    ) -> Iterator[Replay]:
        files = load(definition)
        with (
            self._admitted("explain", cancel),
            closing(self._assembly(resolver, cancel, self.limits.run_seconds, others)) as assembly,
        ):
            yield Replay(assembly, self._sandbox.isolation, files, bars, params)

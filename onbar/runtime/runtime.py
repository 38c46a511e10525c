"""`Runtime`, through which a host checks and runs definitions."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from onbar.core.resolver import Resolver
from onbar.linker import load
from onbar.market import Bars, Timeframe
from onbar.market.columns import checked_tick_size
from onbar.runtime.base import Source, checked_bars
from onbar.runtime.batch import run_in_parts
from onbar.runtime.checking import Checking
from onbar.runtime.execution import Execution, Progress
from onbar.runtime.explaining.calls import Explaining
from onbar.runtime.explaining.replay import Replay
from onbar.runtime.explaining.silence import is_unexplained, with_cause
from onbar.runtime.layers import LayerBench, Painter, Painting, View, layer_records
from onbar.runtime.others import Others
from onbar.runtime.params import Params
from onbar.runtime.result import Result
from onbar.runtime.stream import Stream
from onbar.runtime.threads import Following, on_own_thread
from onbar.runtime.window import Time, WarmupMode, Window
from onbar.sandbox import Cancellation


class Runtime(Checking, Explaining):
    """Checks and runs definitions. It is thread-safe, and meant to be kept: its workers stay warm.

    At most `workers` calls run at once, and `queue` more wait; any further one raises BusyError.
    A call's `resolver` takes the place of the runtime's, as for a host with one store for each tenant.
    Whatever a definition does, a call returns: exceptions are for the host's own mistakes.
    `optimize=False` leaves out the linker's optimisations, which changes nothing but the speed.
    `engine="v8"` compiles definitions to machine code: far quicker for loops, slower to start, and less
    safe for strangers' code. It needs the extra `v8`.
    `on_usage` is told what each call used, on the call's thread, once its worker is free.
    """

    def run(
        self,
        definition: Source,
        bars: Bars,
        params: Params | None = None,
        *,
        start: Time | None = None,
        end: Time | None = None,
        warmup: WarmupMode = "all",
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """The result for the bars that open from `start` up to `end`, and for their declared warm-up.

        Every earlier bar is processed too, so that it agrees with the full run; `warmup="declared"` skips
        those. `progress` gets (done, total), in bars processed. `others` are the bars of the other symbols
        that the definition uses, and `tick_size` takes the place of the bars' own.
        """
        window = Window.of(start, end, warmup)
        (result,) = self._parts(
            definition,
            checked_bars(bars, tick_size),
            others,
            params,
            window,
            cancel,
            resolver,
            progress,
            True,
        )
        return result

    async def arun(
        self,
        definition: Source,
        bars: Bars,
        params: Params | None = None,
        *,
        start: Time | None = None,
        end: Time | None = None,
        warmup: WarmupMode = "all",
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """As `run`. Cancelling the task ends the worker."""
        own = Following(cancel)
        work = partial(
            self.run,
            definition,
            bars,
            params,
            start=start,
            end=end,
            warmup=warmup,
            cancel=own,
            resolver=resolver,
            others=others,
            tick_size=tick_size,
            progress=progress,
        )
        try:
            return await on_own_thread(work, "onbar-arun")
        finally:
            own.cancel()

    def scan(
        self,
        definition: Source,
        bars: Bars,
        params: Params | None = None,
        *,
        start: Time | None = None,
        end: Time | None = None,
        warmup: WarmupMode = "all",
        cancel: Cancellation | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Result]:
        """One run as consecutive parts, with no outputs, no cap on events and no Limits.run_seconds.

        The last part has the whole run's status and warnings.
        """
        window = Window.of(start, end, warmup)
        return self._parts(
            definition,
            checked_bars(bars, tick_size),
            others,
            params,
            window,
            cancel,
            resolver,
            progress,
            False,
        )

    def stream(
        self,
        definition: Source,
        timeframe: str,
        params: Params | None = None,
        *,
        symbol: str | None = None,
        resolver: Resolver | None = None,
        others: Others | None = None,
        tick_size: float | None = None,
        cancel: Cancellation | None = None,
    ) -> Stream:
        """It holds processes of its own, not `workers`. By default the first bars give the symbol."""
        length = Timeframe.parse(timeframe)
        tick_size = checked_tick_size(tick_size)
        own, meter = Following(cancel), self._meter()
        with ExitStack() as on_failure:
            with meter.measure("stream") as call:
                place = self._stream_places.take(self.tenant, self._quota.streams, self._stream_counter)
                on_failure.callback(place.release)
                assembly = on_failure.enter_context(closing(self._assembly(resolver, own, None, others)))
                root = assembly.build(load(definition), params)
                call.status = "ok" if root.is_valid else "invalid"
                execution = Execution(assembly, root, self._sandbox.isolation)
            stream = Stream(
                assembly, execution, length, symbol, tick_size, cancel=own, meter=meter, place=place
            )
            on_failure.pop_all()
        return stream

    def paint(
        self, result: Result, output_id: str, view: View, *, cancel: Cancellation | None = None
    ) -> Painting:
        """The display list of one of a result's layers."""
        with self._painter(result, output_id, cancel) as painter:
            return painter.paint(view)

    def bench_layer(
        self, result: Result, output_id: str, *, cancel: Cancellation | None = None
    ) -> LayerBench:
        """Times a layer's `layout` and `paint` at several view sizes."""
        with self._painter(result, output_id, cancel) as painter:
            return painter.bench()

    def _parts(
        self,
        definition: Source,
        bars: Bars,
        others: Others | None,
        params: Params | None,
        window: Window,
        cancel: Cancellation | None,
        resolver: Resolver | None,
        progress: Progress | None,
        whole: bool,
    ) -> Iterator[Result]:
        files = load(definition)
        seconds = self.limits.run_seconds if whole else None
        with self._admitted("run" if whole else "scan", cancel) as call:
            with closing(self._assembly(resolver, cancel, seconds, others)) as assembly:
                started = time.monotonic()
                assembly.allowance.checks_readiness = window.warmup == "declared"
                root = assembly.build(files, params)
                execution = Execution(assembly, root, self._sandbox.isolation, events_only=not whole)
                parts = run_in_parts(execution, bars, window, started, progress, whole=whole)
                if not whole:
                    for part in parts:
                        call.status = part.status
                        call.pause()
                        yield part
                        call.resume()
                    return
                (result,) = parts
            if any(map(is_unexplained, result.warnings)):
                seconds = self.limits.run_seconds - (time.monotonic() - started)
                with closing(self._assembly(resolver, cancel, seconds, others)) as assembly:
                    funnel = Replay(assembly, self._sandbox.isolation, files, bars, params).funnel(window)
                result.warnings = [with_cause(warning, funnel) for warning in result.warnings]
            call.status = result.status
        yield result

    @contextmanager
    def _painter(self, result: Result, output_id: str, cancel: Cancellation | None) -> Iterator[Painter]:
        layer_records(result, output_id)
        with (
            self._admitted("paint", cancel),
            closing(self._assembly(None, cancel, self.limits.run_seconds)) as assembly,
        ):
            yield Painter(assembly.load_alone(result.definition, result.params), result, output_id)

"""`Runtime`, through which a host checks and runs definitions."""

import copy
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, overload

from onbar.checks import Subject, lint
from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, Report, did_you_mean
from onbar.core.engines import EngineName, check_engine
from onbar.core.errors import UsageError
from onbar.core.limits import Limits
from onbar.core.metering import Call, Meter, OnUsage
from onbar.core.quota import Quota, StreamCounter, checked_quota
from onbar.core.resolver import Resolver
from onbar.core.usage import CallKind
from onbar.linker import OPTIMIZATIONS, TARGETS, Linker, load
from onbar.market import Bars, Timeframe
from onbar.market.columns import checked_tick_size
from onbar.runtime.assembly import Assembly, Derived
from onbar.runtime.batch import run_in_parts
from onbar.runtime.engine import Allowance
from onbar.runtime.execution import Execution, Progress
from onbar.runtime.explaining.records import Explanation, Funnel, LogRange, Probe
from onbar.runtime.explaining.replay import Replay
from onbar.runtime.explaining.silence import is_unexplained, with_cause
from onbar.runtime.explaining.spans import Span
from onbar.runtime.layers import LayerBench, Painter, Painting, View, layer_records
from onbar.runtime.library import Library
from onbar.runtime.others import Others, checked_others
from onbar.runtime.params import Params
from onbar.runtime.result import Result
from onbar.runtime.stream import Stream
from onbar.runtime.stream_places import StreamPlaces
from onbar.runtime.threads import Following, on_own_thread
from onbar.runtime.window import Time, WarmupMode, Window
from onbar.sandbox import Cancellation, Sandbox
from onbar.stdlib import runtime_image

if TYPE_CHECKING:
    from onbar.checks.typechecker import Typechecker
    from onbar.checks.typechecker.names import DeclaredName, Question

Source = Definition | str | os.PathLike[str] | Mapping[str, str]


class Runtime:
    """Checks and runs definitions. It is thread-safe, and meant to be kept: its workers stay warm.

    At most `workers` calls run at once, and `queue` more wait; any further one raises BusyError.
    A call's `resolver` takes the place of the runtime's, as for a host with one store for each tenant.
    Whatever a definition does, a call returns: exceptions are for the host's own mistakes.
    `optimize=False` leaves out the linker's optimisations, which changes nothing but the speed.
    `engine="v8"` compiles definitions to machine code: far quicker for loops, slower to start, and less
    safe for strangers' code. It needs the extra `v8`.
    `on_usage` is told what each call used, on the call's thread, once its worker is free.
    """

    def __init__(
        self,
        limits: Limits | None = None,
        workers: int | None = None,
        *,
        queue: int = 64,
        require_isolation: bool = False,
        resolver: Resolver | None = None,
        optimize: bool = True,
        engine: EngineName = "quickjs",
        on_usage: OnUsage | None = None,
    ) -> None:
        _check_limits(limits)
        if not (on_usage is None or callable(on_usage)):
            raise UsageError(f"on_usage must be a function that takes a Usage, not {type(on_usage).__name__}")
        check_engine(engine)
        self.engine = engine
        self.limits = limits or Limits()
        self._sandbox = Sandbox(workers, queue, require_isolation)
        self.workers = self._sandbox.workers
        self._resolver = resolver
        self._linker = Linker(self._sandbox, self.limits, OPTIMIZATIONS if optimize else (), TARGETS[engine])
        self._typechecker: Typechecker | None = None
        self._lock = threading.Lock()
        self.tenant: str | None = None
        self._quota = Quota()
        self._on_usage = on_usage
        self._stream_places = StreamPlaces()
        self._stream_counter: StreamCounter | None = None
        self._owner: Runtime | None = None
        """Of a view, the runtime whose workers it uses."""
        if engine == "v8":
            self._sandbox.prepare(runtime_image(engine, self.limits.memory_mb))

    def for_tenant(
        self,
        tenant: str,
        *,
        limits: Limits | None = None,
        quota: Quota | None = None,
        store: StreamCounter | None = None,
    ) -> Self:
        """A view whose calls wait in that tenant's queue. It costs nothing, and needs no closing.

        All views of a tenant share its workers, queue and streams. Given a `store`, its streams are counted
        there, together with those of other processes.
        """
        if not isinstance(tenant, str) or not tenant.strip():
            raise UsageError(f"a tenant must be text that is not blank, not {tenant!r:.200}")
        if store is not None and not hasattr(store, "hold_stream"):
            raise UsageError(f"store must be an onbar.Store, not {type(store).__name__}")
        _check_limits(limits)
        view = self._view(limits or self.limits)
        view.tenant, view._quota, view._stream_counter = tenant, checked_quota(quota), store
        return view

    def with_limits(self, **changes: Any) -> Self:
        """A view of the same tenant with these fields of `limits` changed, as for one call."""
        known = [field.name for field in fields(Limits)]
        for name in changes.keys() - known:
            raise UsageError(
                f'Limits has no "{name}"; {did_you_mean(name, known) or "see docs/embedding.md"}'
            )
        return self._view(replace(self.limits, **changes))

    def _view(self, limits: Limits) -> Self:
        view = copy.copy(self)
        view._owner, view.limits, view._linker = self._owner or self, limits, self._linker.under(limits)
        return view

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
            definition, _checked(bars, tick_size), others, params, window, cancel, resolver, progress, True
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
            definition, _checked(bars, tick_size), others, params, window, cancel, resolver, progress, False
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
        with self._replay(definition, _checked(bars, tick_size), others, params, resolver, cancel) as replay:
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
        with self._replay(definition, _checked(bars, tick_size), others, params, resolver, cancel) as replay:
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
        with self._replay(definition, _checked(bars, tick_size), others, params, resolver, cancel) as replay:
            return replay.logs(Span.between(bars, start, end))

    def derive(
        self,
        definition: Source,
        params: Params | None = None,
        *,
        resolver: Resolver | None = None,
        cancel: Cancellation | None = None,
    ) -> Derived:
        """Links the definition and runs its top level."""
        with self._admitted("derive", cancel) as call:
            derived = self._derive(definition, params, resolver, cancel)
            call.status = "ok" if derived.ok else "invalid"
            return derived

    def lint(
        self, definition: Source, *, resolver: Resolver | None = None, cancel: Cancellation | None = None
    ) -> Report:
        """Link and derive errors, and what the lint rules find."""
        with self._admitted("lint", cancel) as call:
            return _report(call, self._lint(self._derive(definition, None, resolver, cancel), resolver))

    def typecheck(
        self, definition: Source, *, resolver: Resolver | None = None, cancel: Cancellation | None = None
    ) -> Report:
        """Link and derive errors, and what TypeScript finds."""
        return self._check(definition, resolver, cancel, with_lint=False)

    def check(
        self, definition: Source, *, resolver: Resolver | None = None, cancel: Cancellation | None = None
    ) -> Report:
        """Lint and typecheck together, each problem once."""
        return self._check(definition, resolver, cancel, with_lint=True)

    def names_at(
        self,
        definition: Source,
        question: "Question",
        path: str,
        offset: int,
        *,
        unsaved: Mapping[str, str] | None = None,
        resolver: Resolver | None = None,
        cancel: Cancellation | None = None,
    ) -> "list[DeclaredName]":
        """For an editor: the names that could "complete" the text at a UTF-16 offset, or the one to "hover".

        `unsaved` files need not parse. Where they do not, params and events are those of `definition`.
        """
        from onbar.checks.typechecker.declared import declared_types

        saved, typechecker = load(definition), self._started_typechecker()
        files = {**saved.files, **(unsaved or {})}
        with self._admitted("names", cancel):
            derived = self._derive(files, None, resolver, cancel)
            if derived.manifest is None and files != saved.files:
                derived = self._derive(saved, None, resolver, cancel)
            linked = derived.linked
            declared = declared_types(linked, derived.manifest, derived.dependencies, _derive_issues(derived))
            return typechecker.names_at(files, linked.entry, declared, question, path, offset, cancel)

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

    def close(self) -> None:
        """Ends every process, those of streams too. Calls that are under way raise CancelledError.

        Closing a view does nothing.
        """
        if self._owner:
            return
        self._sandbox.close()
        self._stream_places.close()
        if self._typechecker:
            self._typechecker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _meter(self) -> Meter:
        return Meter(self.tenant, self._on_usage)

    @contextmanager
    def _admitted(self, kind: CallKind, cancel: Cancellation | None) -> Iterator[Call]:
        with self._meter().measure(kind) as call, self._sandbox.slot(cancel, self.tenant, self._quota):
            yield call

    def _library(self, resolver: Resolver | None) -> Library:
        return Library(self._resolver if resolver is None else resolver)

    def _assembly(
        self,
        resolver: Resolver | None,
        cancel: Cancellation | None,
        seconds: float | None,
        others: Others | None = None,
    ) -> Assembly:
        allowance = Allowance(self.limits, None if seconds is None else time.monotonic() + seconds)
        assembly = Assembly(self._sandbox, self._linker, allowance, self._library(resolver), cancel)
        assembly.others = checked_others(others)
        return assembly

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

    def _derive(
        self,
        definition: Source,
        params: Params | None,
        resolver: Resolver | None,
        cancel: Cancellation | None,
    ) -> Derived:
        with closing(self._assembly(resolver, cancel, self.limits.run_seconds)) as assembly:
            derived = assembly.build(load(definition), params).derived()
            return replace(derived, held_bytes=self.limits.host_bytes - assembly.allowance.budget.room())

    def _lint(self, derived: Derived, resolver: Resolver | None) -> list[Diagnostic]:
        library = self._library(resolver)
        return lint(
            Subject(
                derived.linked,
                derived.manifest,
                _derive_issues(derived),
                derived.dependencies,
                library,
                self.limits.host_bytes - derived.held_bytes,
            )
        )

    def _started_typechecker(self) -> "Typechecker":
        from onbar.checks.typechecker import Typechecker

        if self._owner:
            return self._owner._started_typechecker().under(self.limits)
        with self._lock:
            self._typechecker = self._typechecker or Typechecker(self._sandbox, self.limits)
            return self._typechecker

    def _check(
        self, definition: Source, resolver: Resolver | None, cancel: Cancellation | None, *, with_lint: bool
    ) -> Report:
        from onbar.checks.typechecker import merged

        typechecker = self._started_typechecker()
        with self._admitted("check" if with_lint else "typecheck", cancel) as call:
            typechecker.prepare()
            derived = self._derive(definition, None, resolver, cancel)
            earlier = self._lint(derived, resolver) if with_lint else derived.issues
            found = typechecker.check(
                derived.linked,
                derived.manifest,
                derived.dependencies,
                cancel,
                derive_issues=_derive_issues(derived),
            )
            return _report(call, merged(found, earlier))

    @contextmanager
    def _painter(self, result: Result, output_id: str, cancel: Cancellation | None) -> Iterator[Painter]:
        layer_records(result, output_id)
        with (
            self._admitted("paint", cancel),
            closing(self._assembly(None, cancel, self.limits.run_seconds)) as assembly,
        ):
            yield Painter(assembly.load_alone(result.definition, result.params), result, output_id)


def _check_limits(limits: object) -> None:
    if not isinstance(limits, Limits | None):
        raise UsageError(f"limits must be an onbar.Limits, not {type(limits).__name__}")


def _report(call: Call, issues: list[Diagnostic]) -> Report:
    report = Report(issues)
    call.status = "ok" if report.ok else "invalid"
    return report


def _checked(bars: Bars, tick_size: float | None) -> Bars:
    if not isinstance(bars, Bars):
        raise UsageError(
            f"bars must come from onbar.read_bars or Bars.from_frame, and is {type(bars).__name__}"
        )
    return bars if tick_size is None else bars._with(tick_size=checked_tick_size(tick_size))


def _derive_issues(derived: Derived) -> list[Diagnostic]:
    return derived.issues[len(derived.linked.issues) :]


_default: Runtime | None = None
_default_lock = threading.Lock()


def default_runtime() -> Runtime:
    """The one that `onbar.run` uses."""
    global _default
    with _default_lock:
        _default = _default or Runtime()
        return _default


def run(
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
    """`Runtime.run`, on a shared runtime with the default limits."""
    return default_runtime().run(
        definition,
        bars,
        params,
        start=start,
        end=end,
        warmup=warmup,
        cancel=cancel,
        resolver=resolver,
        others=others,
        tick_size=tick_size,
        progress=progress,
    )

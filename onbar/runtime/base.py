"""What every call of a `Runtime` stands on: its workers, its limits, and its views for tenants."""

import copy
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Self

from onbar.core.definition import Definition
from onbar.core.diagnostics import did_you_mean
from onbar.core.engines import EngineName, check_engine
from onbar.core.errors import UsageError
from onbar.core.limits import Limits
from onbar.core.metering import Call, Meter, OnUsage
from onbar.core.quota import Quota, StreamCounter, checked_quota
from onbar.core.resolver import Resolver
from onbar.core.usage import CallKind
from onbar.linker import OPTIMIZATIONS, TARGETS, Linker
from onbar.market import Bars
from onbar.market.columns import checked_tick_size
from onbar.runtime.assembly import Assembly
from onbar.runtime.engine import Allowance
from onbar.runtime.library import Library
from onbar.runtime.others import Others, checked_others
from onbar.runtime.stream_places import StreamPlaces
from onbar.sandbox import Cancellation, Sandbox
from onbar.stdlib import runtime_image

if TYPE_CHECKING:
    from onbar.checks.typechecker import Typechecker

Source = Definition | str | os.PathLike[str] | Mapping[str, str]


class RuntimeBase:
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
        self._owner: RuntimeBase | None = None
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
        if self.engine == "quickjs":
            # On a first call, the engine starts while the files are parsed.
            self._sandbox.prepare(runtime_image())
        assembly = Assembly(self._sandbox, self._linker, allowance, self._library(resolver), cancel)
        assembly.others = checked_others(others)
        return assembly

    def _started_typechecker(self) -> "Typechecker":
        from onbar.checks.typechecker import Typechecker

        if self._owner:
            return self._owner._started_typechecker().under(self.limits)
        with self._lock:
            self._typechecker = self._typechecker or Typechecker(self._sandbox, self.limits)
            return self._typechecker


def _check_limits(limits: object) -> None:
    if not isinstance(limits, Limits | None):
        raise UsageError(f"limits must be an onbar.Limits, not {type(limits).__name__}")


def checked_bars(bars: Bars, tick_size: float | None) -> Bars:
    if not isinstance(bars, Bars):
        raise UsageError(
            f"bars must come from onbar.read_bars or Bars.from_frame, and is {type(bars).__name__}"
        )
    return bars if tick_size is None else bars._with(tick_size=checked_tick_size(tick_size))

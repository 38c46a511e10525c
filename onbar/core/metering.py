"""Measures each call, and reports it to the log, to OpenTelemetry and to the host's callback."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Protocol

from onbar.core.errors import BusyError, CancelledError, QuotaError
from onbar.core.telemetry import Span
from onbar.core.usage import CallKind, Usage

OnUsage = Callable[[Usage], object]
_log = logging.getLogger("onbar.usage")
_LINE = "%s %s: tenant=%r bars=%d seconds=%.3f cpu_seconds=%.3f tokens=%d"


class _Worker(Protocol):
    cpu_seconds: float


class Call:
    """A call that is under way. Whatever works for it adds to it, through `current_call`."""

    def __init__(self, kind: CallKind, workers: list[_Worker]) -> None:
        self.status = "ok"
        self.bars = 0
        self.waited_seconds = 0.0
        self.host_cpu_seconds = 0.0
        self.model: str | None = None
        self.tokens: Counter[str] = Counter()
        """By the fields of `Usage`."""
        self.workers = workers
        self.span = Span(kind)
        self._running = ExitStack()

    def resume(self) -> None:
        self._running.enter_context(self.span.current())
        self._running.callback(current_call.reset, current_call.set(self))
        self.host_cpu_seconds -= time.thread_time()
        self._running.callback(self._stop_clock)

    def pause(self) -> None:
        """A generator pauses before it yields, so that its caller's work is not laid to it."""
        self._running.close()

    def _stop_clock(self) -> None:
        self.host_cpu_seconds += time.thread_time()


current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)


class Meter:
    """Serves one call, or the calls of one stream in turn, which share their workers."""

    def __init__(self, tenant: str | None, on_usage: OnUsage | None) -> None:
        self._tenant = tenant
        self._on_usage = on_usage
        self._workers: list[_Worker] = []
        self._cpu_reported = 0.0

    @contextmanager
    def measure(self, kind: CallKind) -> Iterator[Call]:
        """Reports once, however the call ends."""
        started, call = time.monotonic(), Call(kind, self._workers)
        call.resume()
        try:
            yield call
        except BaseException as error:
            call.status = _status_of(error)
            raise
        finally:
            call.pause()
            self._report(kind, call, time.monotonic() - started)

    def _report(self, kind: CallKind, call: Call, seconds: float) -> None:
        cpu_before, self._cpu_reported = self._cpu_reported, sum(each.cpu_seconds for each in self._workers)
        usage = Usage(
            kind=kind,
            tenant=self._tenant,
            status=call.status,
            bars=call.bars,
            seconds=round(seconds, 6),
            waited_seconds=round(call.waited_seconds, 6),
            cpu_seconds=round(self._cpu_reported - cpu_before, 6),
            # An agent's turn shares its thread with every other task of the event loop.
            host_cpu_seconds=0 if kind == "agent" else round(call.host_cpu_seconds, 6),
            model=call.model,
            **call.tokens,
        )
        call.span.end(usage)
        level = logging.DEBUG if kind in ("push", "names") and usage.status == "ok" else logging.INFO
        figures = usage.bars, usage.seconds, usage.cpu_seconds, usage.input_tokens + usage.output_tokens
        _log.log(level, _LINE, kind, usage.status, usage.tenant, *figures, extra={"usage": usage})
        if self._on_usage:
            try:
                self._on_usage(usage)
            except Exception:
                _log.exception("on_usage failed on a call of the kind %s", kind)


def _status_of(error: BaseException) -> str:
    if isinstance(error, BusyError):
        return "busy"
    if isinstance(error, QuotaError):
        return "quota"
    # Ctrl+C, a cancelled task and a closed generator are no `Exception`.
    return "cancelled" if isinstance(error, CancelledError) or not isinstance(error, Exception) else "error"

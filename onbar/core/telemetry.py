"""Spans and metrics, through OpenTelemetry's API.

A host that sets up OpenTelemetry has imported it. Until then it is left unimported, and costs nothing.
"""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache

from onbar.core.usage import Usage

_SCOPE = "onbar"
_FAULTS = ("error", "busy", "quota")
# The default buckets are meant for milliseconds.
_BUCKETS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class _Instruments:
    def __init__(self) -> None:
        from opentelemetry import metrics, trace

        # Both follow a provider that is set later.
        self.tracer, meter = trace.get_tracer(_SCOPE), metrics.get_meter(_SCOPE)
        self.duration, self.wait = (
            meter.create_histogram(name, "s", text, explicit_bucket_boundaries_advisory=_BUCKETS)
            for name, text in (
                ("onbar.call.duration", "Time on the clock for a call"),
                ("onbar.call.wait", "Time that a call spent in the queue"),
            )
        )
        self.cpu = meter.create_counter("onbar.cpu.time", "s", "Processor time of workers")
        self.bars = meter.create_counter("onbar.bars", "{bar}", "Bars processed")
        self.tokens = meter.create_counter("onbar.tokens", "{token}", "Tokens of the agent's model")


_instruments = cache(_Instruments)


class Span:
    """One call's span and measurements. Nothing, in a host that does not use OpenTelemetry."""

    def __init__(self, kind: str) -> None:
        is_used = "opentelemetry.trace" in sys.modules or "opentelemetry.metrics" in sys.modules
        self._span = _instruments().tracer.start_span(f"onbar.{kind}") if is_used else None

    def current(self) -> AbstractContextManager[object]:
        if self._span is None or not self._span.is_recording():
            return nullcontext()
        from opentelemetry import trace

        # An exception's message can quote a definition.
        return trace.use_span(self._span, record_exception=False, set_status_on_exception=False)

    def end(self, usage: Usage) -> None:
        if self._span is None:
            return
        if self._span.is_recording():
            from opentelemetry.trace import StatusCode

            known = {f"onbar.{name}": value for name, value in vars(usage).items() if value is not None}
            self._span.set_attributes(known)
            if usage.status in _FAULTS:
                self._span.set_status(StatusCode.ERROR)
        self._span.end()
        # Without the tenant, since each value of an attribute is a time series of its own.
        labels, instruments = {"onbar.kind": usage.kind, "onbar.status": usage.status}, _instruments()
        instruments.duration.record(usage.seconds, labels)
        if usage.kind == "agent":
            instruments.tokens.add(usage.input_tokens, {"onbar.token.type": "input"})
            instruments.tokens.add(usage.output_tokens, {"onbar.token.type": "output"})
        else:
            instruments.wait.record(usage.waited_seconds, labels)
            instruments.cpu.add(usage.cpu_seconds, labels)
            instruments.bars.add(usage.bars, labels)

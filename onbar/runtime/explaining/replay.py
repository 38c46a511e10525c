"""Runs are deterministic, so any bar can be watched by running up to it again."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from onbar.core.definition import Definition
from onbar.core.diagnostics import Notice
from onbar.core.errors import UsageError
from onbar.core.memory import Charge, parsed_bytes, text_bytes
from onbar.linker import Linked
from onbar.linker.rewriting import Pass
from onbar.linker.tracing import hand_over_probe
from onbar.market import Bars
from onbar.market.trading_dates import bar_name, date_at
from onbar.runtime.assembly import Assembly
from onbar.runtime.audit import read_data
from onbar.runtime.batch import run_in_parts
from onbar.runtime.execution import Execution
from onbar.runtime.explaining.bar_trace import BarTrace
from onbar.runtime.explaining.messages import Listener, listen
from onbar.runtime.explaining.plan import TOO_LARGE, Plan
from onbar.runtime.explaining.records import EventOutcome, Explanation, Funnel, LogRange, Probe, ProbeRow
from onbar.runtime.explaining.spans import Span, bar_at
from onbar.runtime.explaining.tally import Tally
from onbar.runtime.params import Params
from onbar.runtime.replies import violation
from onbar.runtime.result import Failure, Result
from onbar.runtime.window import Time, Window

MOST_LOG_LINES = 10_000
MOST_PROBED_BARS = 10_000
_MOST_EXPRESSION_CHARS = 10_000
_EMITS_SHOWN = 20
_MOST_FAILURES = 200
_ROW_BYTES = 400


class Replay:
    """For one question. It keeps no drawings, so it is not held to the limits on a result's size."""

    def __init__(
        self, assembly: Assembly, isolation: str, definition: Definition, bars: Bars, params: Params | None
    ) -> None:
        self._assembly = assembly
        self._isolation = isolation
        self._definition = definition
        self._bars = bars
        self._params = params
        self._budget = assembly.allowance.budget

    def explain(self, at: Time) -> Explanation:
        bars, index = self._bars, bar_at(self._bars, at)
        plan = Plan("bar", self._budget)
        self._assembly.rewrite(self._definition, plan.prepare)
        self._allow_more_logs()
        execution, trace = self._load(), BarTrace(plan, self._budget)
        result = self._run_span(execution, Span(first=index, stop=index + 1), trace.take)
        bar_time = int(bars.time[index])
        found = Explanation(bar_time, index, date_at(bars, bar_time), **_verdict(result))
        found.warnings += plan.warnings
        found.is_warmup = index < execution.warmup.count_in(bars, 0, int(bars.time[0]))
        found.conditions, found.conditions_dropped = trace.conditions, trace.dropped
        found.series = trace.series
        found.logs, found.logs_dropped = result.logs, result.logs_dropped
        for id in result.manifest.events if result.manifest and result.status != "invalid" else ():
            found.events.append(_outcome(id, result, trace, is_warmup=found.is_warmup))
        return found

    def funnel(self, window: Window) -> Funnel:
        plan = Plan("funnel", self._budget)
        self._assembly.rewrite(self._definition, plan.prepare)
        execution, tally = self._load(), None
        engine, manifest = execution.root.engine, execution.root.loaded.manifest
        if engine and manifest and not execution.is_stopped:
            tally = Tally(plan, manifest, window.select(self._bars, execution.warmup).bars, self._budget)
            listen(engine, tally.take)
        emitted, suppressed, usage = Counter[str](), Counter[str](), Counter[str]()
        failures: dict[tuple[str, int, int], Failure] = {}
        for result in run_in_parts(execution, self._bars, window, time.monotonic(), None, whole=False):
            usage.update({name: result.usage[name] for name in ("seconds", "cpu_seconds")})
            emitted.update(result.emits_by_event)
            suppressed.update(result.suppressed_by_event)
            for failure in result.failures:
                if known := failures.get(place := (failure.path, failure.line, failure.column)):
                    known.count += failure.count
                elif len(failures) < _MOST_FAILURES:
                    failures[place] = failure
        found = Funnel(tally.funnels() if tally else [], tally.counted if tally else 0, **_verdict(result))
        found.failures = list(failures.values())
        found.usage.update(usage)
        found.warnings += [TOO_LARGE] if tally and tally.is_cut else plan.warnings
        for each in found.funnel:
            each.emitted, each.suppressed = emitted[each.event], suppressed[each.event]
        return found

    def probe(self, expression: str, span: Span) -> Probe:
        if span.stop - span.first > MOST_PROBED_BARS:
            raise UsageError(
                f"a probe covers at most {MOST_PROBED_BARS:,} bars, not {span.stop - span.first:,}; "
                "give a later start, or an earlier end"
            )
        self._add_probe(expression)
        rows: list[ProbeRow] = []
        charge = Charge(self._budget, "the probe's values")

        def take(row: Any) -> None:
            if row[0] == "end":
                return
            if row[0] not in ("value", "error") or not span.first <= row[1] < span.stop:
                raise violation("it probed a bar that was not asked for")
            charge.add(_ROW_BYTES + parsed_bytes(row[2]) + text_bytes(row[-1]))
            bar_time = int(self._bars.time[row[1]])
            value, error = (read_data(row[2]), None) if row[0] == "value" else (None, _with_scope(row[2]))
            rows.append(ProbeRow(bar_time, date_at(self._bars, bar_time), value, error, row[-1]))

        return Probe(expression, rows, **_verdict(self._run_span(self._load(), span, take)))

    def logs(self, span: Span) -> LogRange:
        self._allow_more_logs()
        result = self._run_span(self._load(), span, None)
        found = LogRange(result.logs, result.logs_dropped, **_verdict(result))
        if found.logs_dropped and found.logs and (last := found.logs[-1]).bar_index is not None:
            if last.bar_index > span.first:
                found.logs = [log for log in found.logs if log.bar_index != last.bar_index]
                found.logs_dropped += len(result.logs) - len(found.logs)
                found.resume_at = last.bar_time
            elif span.first + 1 < span.stop:
                found.resume_at = int(self._bars.time[span.first + 1])
        return found

    def _allow_more_logs(self) -> None:
        allowance = self._assembly.allowance
        allowance.limits = replace(
            allowance.limits, log_lines=max(allowance.limits.log_lines, MOST_LOG_LINES)
        )

    def _add_probe(self, expression: str) -> None:
        if not isinstance(expression, str) or not 0 < len(expression.strip()) <= _MOST_EXPRESSION_CHARS:
            raise UsageError(
                f"a probe takes one expression of at most {_MOST_EXPRESSION_CHARS:,} characters, "
                'such as "ctx.ta.rsi(14)"'
            )
        plain = self._assembly.link(self._definition)
        if not plain.ok or plain.entry is None:
            return
        files, entry = self._definition.files, plain.entry
        text = f"{files[entry]}\n;((ctx) => (\n{expression.strip().rstrip(';')}\n));"
        probed = Definition({**files, entry: text}, self._definition.name)
        probed.namespace = self._definition.namespace
        self._definition = probed
        linked = self._assembly.link(self._definition)
        if error := next((issue for issue in linked.issues if issue.severity == "error"), None):
            raise UsageError(f"the probe is not one valid expression: {error.message}")

        def prepare(linked: Linked) -> Pass:
            last = linked.modules[entry].tree.body[-1]
            is_whole = (
                last.type == "ExpressionStatement" and last.expression.type == "ArrowFunctionExpression"
            )
            if not is_whole or last.start > len(plain.modules[entry].text) + 2:
                raise UsageError("the probe is not one valid expression: its parentheses do not match")
            return hand_over_probe

        self._assembly.rewrite(self._definition, prepare)

    def _load(self) -> Execution:
        root = self._assembly.build(self._definition, self._params)
        return Execution(self._assembly, root, self._isolation, events_only=True)

    def _run_span(self, execution: Execution, span: Span, listener: Listener | None) -> Result:
        """The result of the span's bars alone. Its indexes count from the first of all the bars."""
        if listener and execution.root.engine:
            listen(execution.root.engine, listener)
        started, earlier = time.monotonic(), list[Result]()

        def leave_out_earlier(done: int, _total: int) -> None:
            if done == span.first and not execution.is_stopped:
                earlier.append(execution.cut(self._bars[:0], started, with_state=False, is_over=False))

        (result,) = run_in_parts(execution, self._bars, span, started, leave_out_earlier, whole=True)
        rows: list[Any] = [*result.events, *result.logs, *result.failures]
        for row in rows:
            if row.bar_time is not None:
                row.bar_index = int(self._bars.time.searchsorted(row.bar_time))
        if result.status == "failed" and not result.failures and not execution.is_stopped:
            result.status = "ok"
        for part in earlier:
            result.warnings += _earlier_failures(part.failures, self._bars)
            result.usage["cpu_seconds"] += part.usage["cpu_seconds"]
        return result


# These speak of a whole run's result, and a replay has none.
_IDLE_WARNINGS = (
    "emit_never_reached",
    "nothing_drawn",
    "nothing_declared",
    "failed_before_window",
    "accum_cut",
)


def _verdict(result: Result) -> dict[str, Any]:
    warnings = [each for each in result.warnings if each.code not in _IDLE_WARNINGS]
    return {
        "status": result.status,
        "issues": result.issues,
        "failures": result.failures,
        "warnings": warnings,
        "usage": result.usage,
    }


def _earlier_failures(failures: list[Failure], bars: Bars) -> Iterator[Notice]:
    if failures and (first := failures[0]).bar_time is not None:
        where = f"{first.path}:{first.line}: an earlier bar, {bar_name(bars, first.bar_time)}, failed"
        yield Notice("earlier_bar_failed", f"{where}: {first.message}")


def _outcome(id: str, result: Result, trace: BarTrace, *, is_warmup: bool) -> EventOutcome:
    assert result.manifest is not None
    if emits := [event for event in result.events if event.event == id][:_EMITS_SHOWN]:
        return EventOutcome(id, "warmup" if is_warmup else "emitted", None, trace.passed(id), emits)
    if result.suppressed_by_event.get(id):
        keys = list(result.manifest.events[id].once_per or ())
        return EventOutcome(
            id, "warmup" if is_warmup else "suppressed", None, trace.passed(id), once_per=keys
        )
    blocked_by, met = trace.follow(id)
    if result.status != "ok":
        return EventOutcome(id, "failed", None, met)
    return EventOutcome(id, "not_reached", blocked_by, met)


def _with_scope(error: str) -> str:
    if not error.startswith("ReferenceError") or ";" in error:
        return error
    return f"{error}; a probe sees ctx and the entry's top-level names, but not the variables inside onBar"

"""Replays the draft: why a bar did or did not emit, an expression's values, and the logs of any time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from onbar.chart.describe import describe_time
from onbar.core.manifest import ParamValue
from onbar.market import Bars
from onbar.tools.authoring.previewed import previewed
from onbar.tools.authoring.testing import offered_markets
from onbar.tools.authoring.wording import (
    compact,
    describe_market,
    failure_lines,
    issue_lines,
    log_line,
    require_runnable,
)
from onbar.tools.markets import MarketSource
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, clip, counted, done, listing, no_such
from onbar.tools.status import DraftStatus
from onbar.tools.times import Time, TimeSpan
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.runtime.explaining.records import Explanation, Funnel, LogRange, Probe

_LINES_LISTED = 60
_CONDITIONS_LISTED = 15
_NEAR_MISSES_LISTED = 3
_LOGS_LISTED = 10
_IN_DATA = 200
_LINE_CHARACTERS = 500


class _Replayed(TimeSpan):
    test: str | None = None
    """Use the bars and params of this test, such as tests/gap.json, in place of the chart's."""


@dataclass(frozen=True)
class _Subject:
    """The current revision, and what it is replayed on."""

    box: Workspace
    status: DraftStatus
    market: str
    bars: Bars
    params: dict[str, ParamValue]
    others: Mapping[str, MarketSource]

    @classmethod
    def of(cls, box: Workspace, test: str | None = None) -> "_Subject":
        from onbar.testing.running import inputs_of, others_of

        status = box.status()
        require_runnable(status)
        if test is None:
            market, declared = box.preview.market, status.manifest.params if status.manifest else {}
            params = {id: value for id, value in box.preview.params.items() if id in declared}
            bars = box.markets.bars(market)
            return cls(box, status, market, bars, params, box.markets.others(bars))
        case, bars = inputs_of(status.draft.files, test, offered_markets(box))
        return cls(
            box, status, case.data or test, bars, case.params, others_of(case, bars, offered_markets(box))
        )

    def options(self, rows: slice | None = None) -> dict[str, Any]:
        """For the runtime's calls."""
        options: dict[str, Any] = {
            "resolver": self.box.store,
            "cancel": self.box.cancellation,
            "others": self.others,
        }
        if rows:
            options |= {
                "start": int(self.bars.time[rows.start]),
                "end": int(self.bars.time[rows.stop - 1]) + 1,
            }
        return options

    def explain(self, at: int) -> "Explanation":
        definition = self.status.draft.definition
        return self.box.runtime.explain(definition, self.bars, self.params, at=at, **self.options())

    def clock(self, time: int) -> str:
        return describe_time(time, self.bars)

    def heading(self, found: "Explanation | Funnel | Probe | LogRange") -> list[str]:
        draft, params = self.status.draft, f", with {compact(self.params)}" if self.params else ""
        return [
            f"Revision {draft.revision} on {describe_market(self.market, self.bars)}{params}.",
            *issue_lines(found.issues, draft.files),
            *failure_lines(found.failures, draft.files, self.bars),
            *listing(found.warnings, lambda each: f"warning[{each.code}]: {clip(each.message, 600)}", 5),
        ]

    def facts(self) -> dict[str, Any]:
        return {
            "revision": self.status.draft.revision,
            "market": self.market,
            "synthetic": self.bars.synthetic,
        }


def _short(lines: Iterator[str], limit: int, more: str) -> list[str]:
    return listing(list(lines), lambda line: clip(line, _LINE_CHARACTERS), limit, more)


class ExplainBar(_Replayed):
    at: Time | None = None
    """Within the bar: epoch milliseconds, or ISO text (with no offset, UTC). A date names a daily bar."""
    event_id: str | None = None
    """Only this event."""


@tool(ExplainBar, read_only=True)
def explain_bar(box: Workspace, args: ExplainBar) -> ToolResult:
    """Why a bar did or did not emit. With at, it gives each event's outcome on that bar and the conditions on
    its way, each with its line, result and values, and that bar's logs. With no time, it gives the funnel:
    how many bars reached and passed each condition, and the near misses, the latest bars that got furthest
    without emitting. Use it on one hit and one near miss after a change, and whenever an event is missing.

    Example: {"at": "2024-03-11T10:05-04:00"}
    Example: {}
    """
    subject = _Subject.of(box, args.test)
    declared = subject.status.manifest.events if subject.status.manifest else {}
    if args.event_id is not None and args.event_id not in declared:
        raise Refusal(no_such("event", args.event_id, declared))
    if args.at is None:
        return _funnel(subject, args)
    if args.is_bounded:
        raise Refusal("Give at for one bar, or from and to for the funnel of a span, not both.")
    found = subject.explain(args.at)
    lines = [*subject.heading(found), *_bar_lines(subject, found, args.event_id)]
    found.conditions_dropped += len(found.conditions[_IN_DATA:])
    found.logs_dropped += len(found.logs[_IN_DATA:])
    del found.conditions[_IN_DATA:], found.logs[_IN_DATA:]
    return done(lines, **subject.facts(), **found.to_dict())


def _bar_lines(subject: _Subject, found: "Explanation", event_id: str | None) -> list[str]:
    """It narrows `found` to that event."""
    from onbar.runtime.explaining.wording import condition_lines, outcome_lines

    found.events = [each for each in found.events if event_id in (None, each.event)]
    lines = _short(outcome_lines(found, subject.clock), _LINES_LISTED, "Ask with eventId.")
    if not found.events:
        lines = [
            f"{subject.clock(found.bar_time)}: no event is declared, so these are all its conditions.",
            *_short(condition_lines(found.conditions), _CONDITIONS_LISTED, ""),
        ]
    logs = listing(found.logs, lambda log: f"- {clip(log.message, 300)}", _LOGS_LISTED, "See get_flow_logs.")
    return [*lines, "It logged:" if logs else "", *logs]


def _funnel(subject: _Subject, args: ExplainBar) -> ToolResult:
    from onbar.runtime.explaining.wording import funnel_lines

    options = subject.options(args.rows(subject.bars) if args.is_bounded else None)
    definition = subject.status.draft.definition
    found: Funnel = subject.box.runtime.explain(definition, subject.bars, subject.params, **options)
    found.funnel = [each for each in found.funnel if args.event_id in (None, each.event)]
    brief = [replace(each, near_misses=each.near_misses[:_NEAR_MISSES_LISTED]) for each in found.funnel]
    lines = _short(
        funnel_lines(replace(found, funnel=brief), subject.clock), _LINES_LISTED, "Ask with eventId."
    )
    # The rarest event is the likeliest to be wrong. Its values save the call that would come next.
    missed = min((each for each in brief if each.near_misses), key=lambda each: each.emitted, default=None)
    if missed:
        nearest = subject.explain(missed.near_misses[0].bar_time)
        lines += ["One near miss in full:", *_bar_lines(subject, nearest, missed.event)]
    return done(
        [*subject.heading(found), *(lines or ["There is no event to count; use probe_flow for values."])],
        **subject.facts(),
        **found.to_dict(),
    )


class ProbeFlow(_Replayed):
    expression: Annotated[str, Field(min_length=1, max_length=2000)]
    """JavaScript. An object or a list gives several values at once."""
    limit: Annotated[int, Field(ge=1, le=200)] = 20
    """How many bars: the first of the span if it has a from, else its last."""


@tool(ProbeFlow, read_only=True)
def probe_flow(box: Workspace, args: ProbeFlow) -> ToolResult:
    """Evaluate an expression after onBar on each bar of a span, by default the last 20. It sees ctx and the
    entry file's top-level names (handles, series, helpers), but not the variables inside onBar. Nothing is
    saved, so use it in place of adding logs: to look at a value, or to try a condition before you write it.

    Example: {"expression": "{ close: ctx.close, rsi: ctx.ta.rsi(14) }", "limit": 5}
    Example: {"expression": "ctx.accum", "from": "2024-03-11T09:30-04:00", "to": "2024-03-11T10:00-04:00"}
    """
    subject = _Subject.of(box, args.test)
    span = args.rows(subject.bars)
    first = max(span.stop - args.limit, span.start) if args.start is None else span.start
    rows = slice(first, min(first + args.limit, span.stop))
    found = box.runtime.probe(
        subject.status.draft.definition,
        subject.bars,
        args.expression,
        subject.params,
        **subject.options(rows),
    )
    resume_at = int(subject.bars.time[rows.stop]) if rows.stop < span.stop else None
    errors = {row.error for row in found.rows}
    if len(errors) == 1 and (error := errors.pop()):
        lines = [f"It failed on each of the {counted(len(found.rows), 'bar')}: {clip(error, 600)}"]
    else:
        lines = [f"- {subject.clock(row.bar_time)}: {clip(row.error or row.text, 300)}" for row in found.rows]
        lines.append(f'… cut: go on with "from": {resume_at}.' if resume_at and args.end is not None else "")
    return done([*subject.heading(found), *lines], **subject.facts(), **found.to_dict(), resume_at=resume_at)


class GetFlowLogs(TimeSpan):
    contains: str | None = None
    """Only lines with this text, in any case."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 30


@tool(GetFlowLogs, read_only=True)
def get_flow_logs(box: Workspace, args: GetFlowLogs) -> ToolResult:
    """The lines that ctx.log wrote for the current revision on the chart's market, oldest first, each with
    its bar. A run keeps only its first lines; give from or to, and those bars are replayed for theirs.

    Example: {"contains": "range", "limit": 10}
    Example: {"from": "2024-03-11T09:30-04:00", "to": "2024-03-11T10:00-04:00"}
    """
    if args.is_bounded:
        subject = _Subject.of(box)
        options = subject.options(args.rows(subject.bars))
        found = box.runtime.logs(subject.status.draft.definition, subject.bars, subject.params, **options)
        facts = {**subject.facts(), "status": found.status, "resume_at": found.resume_at}
        bars, logged, dropped = subject.bars, found.logs, found.logs_dropped
        lead, trouble = "Those bars", subject.heading(found)
        advice = f'Go on with "from": {found.resume_at}.' if found.resume_at else ""
    else:
        preview, result = previewed(box)
        facts = {"revision": preview.revision, "market": preview.market, "status": preview.status}
        facts |= {"synthetic": result.market.synthetic, "resume_at": None}
        bars, logged, dropped = result.market, result.logs, result.logs_dropped
        lead, advice = f"The preview of revision {preview.revision}", "Give from and to, to read any of them."
        trouble = [] if preview.status == "ok" else ["The preview FAILED; inspect_preview says where."]
    wanted = (args.contains or "").casefold()
    matching = [log for log in logged if wanted in log.message.casefold()]
    logs = [log.to_dict() for log in matching[: args.limit]]
    which = f', {len(matching)} with "{clip(args.contains)}"' if args.contains else ""
    cut = f", cut to the first {len(logs)}" if len(logs) < len(matching) else ""
    return done(
        [
            *trouble,
            f"{lead} logged {counted(len(logged), 'line')}{which}{cut}.",
            f"{dropped} later lines were not kept (Limits.log_lines). {advice}" if dropped else "",
            *(log_line(log, bars, 1000) for log in logs),
        ],
        **facts,
        logs=logs,
        logs_total=len(matching),
        logs_dropped=dropped,
    )

"""Issues, events and failures as lines for a model."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from onbar.chart.describe import describe_time, format_number
from onbar.core.diagnostics import Diagnostic
from onbar.market import Bars
from onbar.market.trading_dates import bar_name
from onbar.tools.patches import with_line_feeds
from onbar.tools.results import Refusal, clip, counted, listing, names
from onbar.tools.status import DraftStatus

if TYPE_CHECKING:
    from onbar.runtime import Failure, Result

_ISSUES_LISTED = 15
_FAILURES_LISTED = 5
_WARNINGS_LISTED = 10
_ACCUM_IN_DATA = 20_000
NO_FILES = "The draft has no files yet. Call read_flow_dsl, then create main.js with apply_flow_edits."


def _excerpt(files: Mapping[str, str], path: str | None, line: int | None, column: int = 1) -> str:
    """The source line, so that an edit can be written from the message alone."""
    lines = with_line_feeds(files.get(path or "", "")).split("\n")
    if line is None or not 1 <= line <= len(lines) or not lines[line - 1].strip():
        return ""
    start = max(column - 100, 0) if len(lines[line - 1]) > 200 else 0
    return f"\n  {line} | {'…' * bool(start)}{clip(lines[line - 1][start:])}"


def issue_lines(issues: Sequence[Diagnostic], files: Mapping[str, str]) -> list[str]:
    def line(issue: Diagnostic) -> str:
        place = f"{clip(issue.path)}:{issue.line}:{issue.column}"
        return (
            f"{place}: {issue.severity}: {clip(issue.message, 600)} [{issue.rule}]"
            + _excerpt(files, issue.path, issue.line, issue.column)
            + (f"\n  help: {clip(issue.help, 600)}" if issue.help else "")
        )

    errors_first = sorted(issues, key=lambda issue: issue.severity != "error")
    return listing(errors_first, line, _ISSUES_LISTED, "Fix these first.")


def as_dicts(issues: Sequence[Diagnostic]) -> list[dict[str, Any]]:
    return [issue.to_dict() for issue in issues]


def not_runnable(revision: int, issues: Sequence[Diagnostic], files: Mapping[str, str]) -> list[str]:
    if not files:
        return [NO_FILES]
    return [
        f"Revision {revision} is not runnable: {counted(len(issues), 'error')}.",
        *issue_lines(issues, files),
    ]


def require_runnable(status: DraftStatus) -> None:
    if not status.runnable:
        revision = status.draft.revision
        text = "\n".join(not_runnable(revision, status.issues, status.draft.files))
        raise Refusal(text, revision=revision, status="invalid", issues=as_dicts(status.issues))


def compact(value: object, limit: int = 300) -> str:
    return clip(json.dumps(value, ensure_ascii=False), limit)


def describe_market(name: str, bars: Bars) -> str:
    span = f", {bar_name(bars, bars.time[0])} to {bar_name(bars, bars.time[-1])}" if len(bars) else ""
    origin = "synthetic" if bars.synthetic else "not synthetic"
    return f"{name} ({origin}, {len(bars)} bars of {bars.timeframe}{span})"


def event_line(event: Mapping[str, Any], result: "Result") -> str:
    bars = result.market
    fields = result.manifest.events[event["event"]].payload if result.manifest else {}
    dated = {
        name: describe_time(value, bars) if value is not None and fields[name].type == "time" else value
        for name, value in event["payload"].items()
    }
    subtitle = f" ({clip(event['subtitle'])})" if event["subtitle"] else ""
    payload = f" {compact(dated, 500)}" if dated else ""
    return (
        f'- {describe_time(event["bar_time"], bars)} {event["event"]} "{clip(event["label"])}"{subtitle} '
        f"at {format_number(event['price'])}{payload}"
    )


def log_line(log: Mapping[str, Any], bars: Bars, limit: int = 300) -> str:
    when = "while loading" if log["bar_time"] is None else describe_time(log["bar_time"], bars)
    return f"- {when}: {clip(log['message'], limit)}"


def event_counts(result: "Result") -> str:
    if not result.manifest or not result.manifest.events:
        return "Events: none declared."
    counts = [
        f"{id} {result.emits_by_event.get(id, 0)}"
        + (f" (oncePer suppressed {repeats} more)" if (repeats := result.suppressed_by_event.get(id)) else "")
        for id in result.manifest.events
    ]
    dropped = sum(result.dropped_by_event.values())
    early = f" {dropped} more fell in the warm-up or before the window, and are left out." if dropped else ""
    return f"Events: {result.events_total}. By id: {names(counts)}.{early}"


def accum_line(result: "Result", limit: int) -> str:
    return f"ctx.accum after the last bar: {compact(result.accum, limit)}" if result.accum else ""


def run_facts(market: str, result: "Result") -> dict[str, Any]:
    """What the data of every tool that shows a run has. A large `accum` comes as the start of its JSON."""
    accum = json.dumps(result.accum, ensure_ascii=False)
    return {
        "status": result.status,
        "market": market,
        "synthetic": result.market.synthetic,
        "events_total": result.events_total,
        "emits_by_event": result.emits_by_event,
        "dropped_by_event": result.dropped_by_event,
        "accum": result.accum if len(accum) <= _ACCUM_IN_DATA else clip(accum, _ACCUM_IN_DATA),
        "warnings": [warning.to_dict() for warning in result.warnings],
        "failures": [failure.to_dict() for failure in result.failures],
    }


def failure_lines(failures: Sequence["Failure"], files: Mapping[str, str], bars: Bars) -> list[str]:
    def line(failure: "Failure") -> str:
        place = f"{clip(failure.path)}:{failure.line}: " if failure.path else ""
        when = (
            "" if failure.bar_time is None else f"; first on the bar {describe_time(failure.bar_time, bars)}"
        )
        often = counted(failure.count, "time")
        excerpt = _excerpt(files, failure.path, failure.line)
        return f"{place}failure ({failure.kind}): {clip(failure.message, 600)} [{often}{when}]{excerpt}"

    return listing(failures, line, _FAILURES_LISTED)


def trouble_lines(result: "Result") -> list[str]:
    """A run's issues, failures and warnings."""
    files = result.definition.files
    return [
        *issue_lines(result.issues, files),
        *failure_lines(result.failures, files, result.market),
        *listing(
            result.warnings, lambda each: f"warning[{each.code}]: {clip(each.message, 600)}", _WARNINGS_LISTED
        ),
    ]

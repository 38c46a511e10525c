"""A run over history that keeps nothing but what the next one is compared with."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, create_model

from onbar.chart.describe import describe_time
from onbar.market.anomalies import anomalies
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.baseline import Changes, compare, input_key
from onbar.tools.authoring.wording import (
    accum_line,
    compact,
    describe_market,
    event_counts,
    event_line,
    log_line,
    require_runnable,
    run_facts,
    trouble_lines,
)
from onbar.tools.markets import Markets
from onbar.tools.registry import Tool, tool
from onbar.tools.results import Refusal, ToolResult, counted, done, names
from onbar.tools.status import DraftStatus
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.runtime import Result

_IN_DATA = 200
_EVENTS_LISTED, _EVENTS_IN_BRIEF = 10, 3
_CHANGES_LISTED = 5
_LOGS_LISTED = 5


class DryRunFlow(Arguments):
    market: str | None = None
    params: dict[str, Any] | None = None
    """Values by param id, in place of the declared defaults."""
    last_bars: Annotated[int, Field(ge=1)] | None = None
    """Only the latest bars, after the declared warm-up. Default: all."""


def dry_run_tool(markets: Markets) -> Tool:
    """`dry_run_flow`, with these markets in its schema."""
    described = [f"{name}: {text}." for name, text in markets.descriptions.items() if text]
    choice: Any = Literal[tuple(markets.descriptions)]
    market = Field(None, description=" ".join(["Default: the chart's market.", *described]))
    return replace(
        dry_run_flow, arguments=create_model("DryRunFlow", __base__=DryRunFlow, market=(choice, market))
    )


@tool(DryRunFlow, read_only=True)
def dry_run_flow(box: Workspace, args: DryRunFlow) -> ToolResult:
    """Run the saved draft over history, as a real run would, and store nothing. It gives the first events and
    their counts, warnings, failures with their lines, logs, and which events were added and removed since the
    last revision that you dry-ran on the same input. A failure means that the change is not done; a count of
    0 usually means a wrong condition, session or market.

    Example: {}
    Example: {"lastBars": 500}
    """
    status = box.status()
    require_runnable(status)
    return dry_run(box, status, args)


def dry_run(box: Workspace, status: DraftStatus, args: DryRunFlow, *, brief: bool = False) -> ToolResult:
    """`brief` is for a part of a longer answer, which names the next step itself."""
    revision, market, params = status.draft.revision, args.market or box.preview.market, args.params or {}
    bars = box.markets.bars(market)
    if args.last_bars and args.last_bars > len(bars):
        raise Refusal(
            f"lastBars is {args.last_bars}, and {market} has only {len(bars)} bars. Leave it out for all."
        )
    start = int(bars.time[-args.last_bars]) if args.last_bars else None
    result = box.runtime.run(
        status.draft.definition,
        bars,
        params,
        start=start,
        cancel=box.cancellation,
        resolver=box.store,
        others=box.markets.others(bars),
    )
    passed = result.status == "ok"
    # A run that failed is incomplete, and would make the repaired one look all new.
    changes = compare(
        box.flow, input_key(bars, params, args.last_bars), revision, result.events, remember=passed
    )
    events = [event.to_dict() for event in result.events[:_IN_DATA]]
    logs = [asdict(log) for log in result.logs[:_IN_DATA]]
    notes = anomalies(bars)
    dependencies = [dict(each) for each in result.dependencies]
    pins = [f"{each['id']} v{each['version']}" for each in dependencies]
    listed = _EVENTS_IN_BRIEF if brief else _EVENTS_LISTED
    advice = (
        "Next: explain_bar, on one hit and one near miss." if passed else "Fix the failure, and run it again."
    )
    return done(
        [
            f"Dry run of revision {revision} {'passed' if passed else 'FAILED'} on "
            f"{describe_market(market, result.market)}{f', with {compact(params)}' if params else ''}.",
            *trouble_lines(result),
            *(f"Note on the data: {note.message}." for note in notes),
            event_counts(result),
            *(event_line(event, result) for event in events[:listed]),
            f"… cut: {more} more not shown." if (more := result.events_total - listed) > 0 else "",
            *_change_lines(changes, result, 1 if brief else _CHANGES_LISTED),
            f"Dependencies: {names(pins)}." if pins else "",
            *_log_lines(result, logs),
            "" if brief else accum_line(result, 300),
            "" if brief else advice,
        ],
        revision=revision,
        **run_facts(market, result),
        params=params,
        last_bars=args.last_bars,
        bars=result.bars,
        events=events,
        suppressed_by_event=result.suppressed_by_event,
        dependencies=dependencies,
        issues=[issue.to_dict() for issue in result.issues],
        notes=[asdict(note) for note in notes],
        logs=logs,
        logs_total=len(result.logs) + result.logs_dropped,
        changed=changes and _change_data(changes),
    )


def _log_lines(result: "Result", logs: list[dict[str, Any]]) -> list[str]:
    total = len(result.logs) + result.logs_dropped
    cut = f", cut to the first {_LOGS_LISTED}" if total > _LOGS_LISTED else ""
    return (
        [
            f"Logs: {counted(total, 'line')}{cut}.",
            *(log_line(log, result.market) for log in logs[:_LOGS_LISTED]),
        ]
        if total
        else []
    )


def _change_lines(changes: Changes | None, result: "Result", listed: int) -> list[str]:
    if changes is None:
        return []
    since = f"Since revision {changes.since_revision}"
    groups: dict[str, list[Any]] = {
        "added": changes.added,
        "removed": changes.removed,
        "altered": changes.altered,
    }
    if not any(groups.values()):
        return [f"{since}: the same events."]
    lines = [
        f"{since}: {len(changes.added)} added, {len(changes.removed)} removed, "
        f"{len(changes.altered)} with other details."
    ]
    for verb, events in groups.items():
        entries = [
            f"- {verb}: {each.event} at {describe_time(each.bar_time, result.market)}"
            for each in events[:listed]
        ]
        lines += entries + [f"… cut: {len(events) - len(entries)} more {verb}."] * (
            len(events) > len(entries)
        )
    return lines


def _change_data(changes: Changes) -> dict[str, Any]:
    return {
        "since_revision": changes.since_revision,
        "added": [event.to_dict() for event in changes.added[:_IN_DATA]],
        "removed": [{"event": each.event, "bar_time": each.bar_time} for each in changes.removed[:_IN_DATA]],
        "altered": [event.to_dict() for event in changes.altered[:_IN_DATA]],
        "added_total": len(changes.added),
        "removed_total": len(changes.removed),
        "altered_total": len(changes.altered),
    }

"""A run's result, for a person at a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from time import monotonic
from typing import TYPE_CHECKING, Any

from rich.table import Table
from rich.text import Text

from onbar.cli.issues import print_issues
from onbar.cli.terminal import console, counted, plain, print_warning
from onbar.core.diagnostics import Diagnostic

if TYPE_CHECKING:
    from onbar.core.definition import Definition
    from onbar.market import Bars
    from onbar.runtime import Explanation, Failure, Funnel, Result
    from onbar.runtime.execution import Progress

_EVENTS_SHOWN = 50
_LOGS_SHOWN = 20
_QUIET_SECONDS = 0.5
_INTENT_STYLES = {"long": "green", "short": "red", "signal": ""}
_STATUS_STYLES = {"ok": "bold green", "failed": "bold red", "invalid": "bold red"}


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Appears on a terminal's standard error, once the run has taken a moment."""
    import rich.progress as widgets

    errors, started = console(stderr=True), monotonic()
    columns = widgets.BarColumn(), widgets.MofNCompleteColumn(), "bars", widgets.TimeRemainingColumn()
    bar = widgets.Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task = bar.add_task("")

    def update(done: int, total: int) -> None:
        if monotonic() - started > _QUIET_SECONDS:
            bar.update(task, completed=done, total=total)
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def print_result(result: "Result", zone: tzinfo) -> None:
    out = console()
    print_issues(result.issues, result.definition, stderr=True)
    if result.status != "invalid":
        out.print(_heading(result, zone))
        _print_events(result, zone)
        _print_tables(result, zone)
        _print_logs(result, zone)
    print_troubles(result, result.definition, zone, result.market)
    out.print(Text(result.status, _STATUS_STYLES[result.status]) + plain(f": {_totals(result)}"))


def print_troubles(
    result: "Result | Explanation | Funnel", definition: "Definition", zone: tzinfo, bars: "Bars"
) -> None:
    """The failures that are not among the issues, and the warnings."""
    reported = {(issue.path, issue.line, issue.column) for issue in result.issues}
    failures = [each for each in result.failures if (each.path, each.line, each.column) not in reported]
    print_issues([_as_issue(failure, zone, bars) for failure in failures], definition, stderr=True)
    for warning in result.warnings:
        print_warning(warning.code, warning.message)


def bar_clock(time: int, zone: tzinfo, bars: "Bars") -> str:
    from onbar.market.trading_dates import date_at

    if date := date_at(bars, time):
        return date
    moment = (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=time)).astimezone(zone)
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def _heading(result: "Result", zone: tzinfo) -> Text:
    market, manifest = result.market, result.manifest
    about = " ".join(filter(None, [market.symbol, market.timeframe, "(synthetic prices)" * market.synthetic]))
    if len(market):
        first, last = (bar_clock(int(time), zone, market) for time in market.time[[0, -1]])
        about += f", {first} to {last}"
        about += f" {zone}" if market.trading_date is None else ""
    settings = ", ".join(f"{id}={_value(value)}" for id, value in result.params.items())
    name = (manifest and manifest.name) or result.definition.name
    return plain(name, "bold") + plain(f" ({settings})" if settings else "") + plain(f" on {about}")


def _value(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def _print_events(result: "Result", zone: tzinfo) -> None:
    if not result.events or result.manifest is None:
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("bar", no_wrap=True)
    table.add_column("event", overflow="fold")
    table.add_column("label", overflow="fold")
    table.add_column("price", justify="right", no_wrap=True)
    table.add_column("payload", overflow="fold")
    for event in result.events[:_EVENTS_SHOWN]:
        fields = result.manifest.events[event.event].payload
        times = {name for name, value in event.payload.items() if fields[name].type == "time" and value}
        payload = ", ".join(
            f"{name}={bar_clock(value, zone, result.market) if name in times else _value(value)}"
            for name, value in event.payload.items()
        )
        label = plain(event.label) + plain(f" {event.subtitle}" if event.subtitle else "", "dim")
        name = plain(event.event, _INTENT_STYLES[event.intent])
        table.add_row(
            bar_clock(event.bar_time, zone, result.market),
            name,
            label,
            _value(float(event.price)),
            plain(payload),
        )
    out = console()
    if not out.is_terminal:
        # In a file or a pipe, one event stays one line.
        out.width = 10_000
    out.print(table, soft_wrap=False)
    if (more := result.events_total - _EVENTS_SHOWN) > 0:
        out.print(f"… and {more:,} more; --out FILE or --json gives them all", style="dim")


def _print_tables(result: "Result", zone: tzinfo) -> None:
    out = console()
    for id, output in result.outputs.items():
        for item in output["items"] if output["kind"] == "table" else ():
            if not item["rows"]:
                continue
            table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
            for row in item["rows"]:
                contents = (cell["text"] if isinstance(cell, dict) else cell for cell in row)
                table.add_row(*(plain("" if each is None else _value(each)) for each in contents))
            for column in table.columns:
                column.overflow = "fold"
            out.print(f"table {id}, on {bar_clock(item['time'], zone, result.market)}:", style="dim")
            out.print(table, soft_wrap=False)


def _print_logs(result: "Result", zone: tzinfo) -> None:
    out = console()
    for log in result.logs[:_LOGS_SHOWN]:
        when = "loading" if log.bar_time is None else bar_clock(log.bar_time, zone, result.market)
        out.print(Text(f"log {when}: ", "dim") + plain(log.message))
    if more := len(result.logs[_LOGS_SHOWN:]) + result.logs_dropped:
        out.print(f"… and {counted(more, 'more log line')}; --json gives {len(result.logs):,}", style="dim")


def _as_issue(failure: "Failure", zone: tzinfo, bars: "Bars") -> Diagnostic:
    message = failure.message
    if failure.bar_time is not None:
        later = f", and {counted(failure.count - 1, 'later bar')}" if failure.count > 1 else ""
        bar = "a bar before the window" if failure.bar_index is None else f"bar {failure.bar_index}"
        message += f" (on {bar}, {bar_clock(failure.bar_time, zone, bars)}{later})"
    return Diagnostic(failure.kind, "error", message, failure.path, failure.line, failure.column)


def _totals(result: "Result") -> str:
    if result.status == "invalid":
        return counted(sum(issue.severity == "error" for issue in result.issues), "error")
    parts = [counted(result.events_total, "event")]
    if len(result.emits_by_event) > 1:
        parts[0] += f" ({', '.join(f'{id} {count:,}' for id, count in result.emits_by_event.items())})"
    if suppressed := sum(result.suppressed_by_event.values()):
        parts.append(f"{counted(suppressed, 'repeat')} suppressed")
    if drawn := sum(len(output.get("items", ())) for output in result.outputs.values()):
        parts.append(counted(drawn, "drawing"))
    if series := sum("items" not in output for output in result.outputs.values()):
        parts.append(f"{series} series")
    warmup = f" ({result.warmup_bars:,} of warm-up)" if result.warmup_bars else ""
    return f"{', '.join(parts)}; {counted(result.bars, 'bar')}{warmup} in {result.usage['seconds']:.2f} s"

"""What the chart calculated for the current revision."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from onbar.chart.describe import describe_time, format_number
from onbar.market import Bars
from onbar.market.bars import FIELDS
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.outputs import summarize, summary_lines
from onbar.tools.authoring.previewed import WAIT_SECONDS, previewed
from onbar.tools.authoring.wording import (
    accum_line,
    compact,
    describe_market,
    event_counts,
    event_line,
    run_facts,
    trouble_lines,
)
from onbar.tools.preview import Preview
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, counted, done, names, no_such
from onbar.tools.times import Time, on_bars
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.runtime import Result

_EVENTS_IN_DATA = 200
_OUTPUTS_LISTED = 12
# How many events or items are listed: in an overview, and when they are asked for by id.
_FEW, _MANY = 5, 30


def _heading(preview: Preview, result: "Result") -> list[str]:
    params = f", with {compact(result.params)}" if result.params else ""
    return [
        f"The preview of revision {preview.revision} {'is ready' if preview.status == 'ok' else 'FAILED'} on "
        f"{describe_market(preview.market, result.market)}{params}.",
        *trouble_lines(result),
    ]


def _facts(preview: Preview, result: "Result") -> dict[str, Any]:
    return {"revision": preview.revision, **run_facts(preview.market, result)}


class WaitForPreview(Arguments):
    timeout_ms: Annotated[int, Field(ge=0, le=300_000)] = WAIT_SECONDS * 1000


@tool(WaitForPreview, read_only=True)
def wait_for_preview(box: Workspace, args: WaitForPreview) -> ToolResult:
    """Wait until the user's chart has calculated the draft's current revision, and learn whether that worked.
    An earlier revision is never reported as the current one. The other tools that read it wait too.

    Example: {}
    """
    preview, result = previewed(box, args.timeout_ms / 1000)
    return done([*_heading(preview, result), event_counts(result)], **_facts(preview, result))


class InspectPreview(Arguments):
    output_id: str | None = None
    """Only this output, with more of its items."""
    event_id: str | None = None
    """Only this event, and more of them."""
    around_time: Time | None = None
    """Epoch milliseconds, or ISO text such as 2024-03-11T09:30-04:00 (with no offset, UTC)."""
    width: Annotated[int, Field(ge=0, le=100)] = 5
    """With aroundTime: how many bars on each side."""


@tool(InspectPreview, read_only=True)
def inspect_preview(box: Workspace, args: InspectPreview) -> ToolResult:
    """What the user's chart shows for the current revision: the latest events, each series' range, the latest
    drawn items, ctx.accum and failures. With aroundTime, it gives the bars on each side of that time, with
    the series values, events and items there. For why a bar did or did not fire, use explain_bar.

    Example: {}
    Example: {"aroundTime": 1710172800000}
    Example: {"aroundTime": "2024-03-11T12:00-04:00", "width": 12}
    """
    preview, result = previewed(box)
    declared = result.manifest.events if result.manifest else {}
    for kind, id, known in (("output", args.output_id, result.outputs), ("event", args.event_id, declared)):
        if id is not None and id not in known:
            raise Refusal(no_such(kind, id, known))
    around = None if args.around_time is None else on_bars(args.around_time, result.market)
    window = None if around is None else _window(result.market, around, args.width)
    is_overview = args.output_id is None and args.event_id is None
    most = _FEW if is_overview and not window else _MANY
    # Around a time, naming an event does not hide the values that explain it, nor the other way round.
    shows_the_rest = is_overview or window is not None
    events = [
        event
        for event in result.events
        if (event.event == args.event_id if args.event_id else shows_the_rest)
        and (not window or window.start <= event.bar_index < window.stop)
    ]
    latest = [event.to_dict() for event in events[-_EVENTS_IN_DATA:]]
    ids = [id for id in result.outputs if (id == args.output_id if args.output_id else shows_the_rest)]
    outputs = {id: summarize(result.outputs[id], result.market, window) for id in ids[:_OUTPUTS_LISTED]}
    bars = _bar_rows(result.market, window) if window else []

    lines = [*_heading(preview, result), event_counts(result)]
    if window:
        lines += [
            "Bars, as open, high, low, close, volume:",
            *(_bar_line(bar, around, result.market) for bar in bars),
        ]
    if window or events:
        cut = f", cut to the latest {most}" if len(events) > most else ""
        lines += [f"{counted(len(events), 'event')}{' on those bars' * bool(window)}{cut}."]
        lines += (event_line(event, result) for event in latest[-most:])
    for id, summary in outputs.items():
        lines += summary_lines(id, summary, _MANY if args.output_id else _FEW, result.market)
    if len(ids) > len(outputs):
        lines.append(f"… cut: ask with outputId for {names(ids[len(outputs) :])}.")
    if is_overview and not window:
        lines.append(accum_line(result, 1500))
    return done(lines, **_facts(preview, result), events=latest, outputs=outputs, bars=bars)


def _window(bars: Bars, time: int, width: int) -> slice:
    if not len(bars):
        raise Refusal("The preview failed before its first bar. Call inspect_preview without aroundTime.")
    if not bars.time[0] <= time <= bars.close_time[-1]:
        raise Refusal(
            f"aroundTime {describe_time(time)} is outside the bars calculated, "
            f"{describe_time(bars.time[0], bars)} to {describe_time(bars.time[-1], bars)}."
        )
    index = int(bars.time.searchsorted(time, side="right")) - 1
    return slice(max(index - width, 0), min(index + width + 1, len(bars)))


def _bar_rows(bars: Bars, window: slice) -> list[dict[str, Any]]:
    return [
        {"time": int(bars.time[index]), **{name: float(getattr(bars, name)[index]) for name in FIELDS}}
        for index in range(window.start, window.stop)
    ]


def _bar_line(bar: dict[str, Any], asked: int | None, bars: Bars) -> str:
    figures = ", ".join(format_number(bar[name]) for name in FIELDS)
    return f"- {describe_time(bar['time'], bars)}: {figures}{' <- aroundTime' * (bar['time'] == asked)}"

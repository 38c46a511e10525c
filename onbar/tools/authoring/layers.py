"""Layers, timed and painted without a browser."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from onbar.chart.describe import bars_in_view, describe_time
from onbar.core.errors import OnbarError
from onbar.core.manifest import Manifest
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.previewed import previewed
from onbar.tools.authoring.wording import failure_lines
from onbar.tools.registry import tool
from onbar.tools.results import Refusal, ToolResult, counted, done, names, no_such
from onbar.tools.status import DraftStatus
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.runtime import LayerBench, Result

_Box = tuple[float, float, float, float]
_ADVICE = "Do the sums in onBar or layout, and draw only what is in view."
# Each bench takes a process and several frames, and an edit should answer soon.
_BENCHED_ON_EDIT = 8


def _layer_ids(manifest: Manifest | None) -> list[str]:
    return [id for id, output in manifest.outputs.items() if output.kind == "layer"] if manifest else []


def _previewed_layer(box: Workspace, output_id: str) -> tuple[int, "Result"]:
    preview, result = previewed(box)
    if output_id not in (layers := _layer_ids(result.manifest)):
        hint = 'A layer is an output of kind "layer"; inspect_preview shows the other kinds.'
        raise Refusal(f"{no_such('layer', output_id, layers)} {hint}", revision=preview.revision)
    return preview.revision, result


def _bench_lines(output_id: str, bench: "LayerBench", result: "Result") -> list[str]:
    worst = max((frame["layout_ms"] + frame["paint_ms"] for frame in bench.frames), default=None)
    time = "" if worst is None else f", at most {worst:.1f} ms a frame"
    advice = f" {_ADVICE}" if bench.verdict != "fast" and not bench.failures else ""
    head = f"The layer {output_id} {'FAILED' if bench.failures else f'is {bench.verdict}'}{time}.{advice}"
    return [head, *failure_lines(bench.failures, result.definition.files, result.market)]


def bench_every_layer(box: Workspace, status: DraftStatus) -> tuple[list[str], dict[str, Any]]:
    """Lines for the model, and each layer's bench by id. The edit is saved by now, so this never raises."""
    layers = _layer_ids(status.manifest) if status.runnable else []
    lines: list[str] = []
    benches: dict[str, Any] = {}
    try:
        for id in layers[:_BENCHED_ON_EDIT]:
            revision, result = _previewed_layer(box, id)
            if revision != status.draft.revision:
                break
            bench = box.runtime.bench_layer(result, id, cancel=box.cancellation)
            lines += _bench_lines(id, bench, result)
            benches[id] = bench.to_dict()
    except OnbarError:
        pass  # bench_layer gives the reason.
    if untimed := [id for id in layers if id not in benches]:
        lines.append(f"Not timed yet: {names(untimed)}. Call bench_layer.")
    return lines, benches


class BenchLayer(Arguments):
    output_id: str
    """An output of kind "layer"."""


@tool(BenchLayer, read_only=True)
def bench_layer(box: Workspace, args: BenchLayer) -> ToolResult:
    """Time a layer's layout and paint at several view sizes, on the current preview. The verdict is fast (up
    to 4 ms a frame), slow (up to 16 ms) or too_slow, which you should fix. Only for outputs of kind "layer".

    Example: {"outputId": "profile"}
    """
    revision, result = _previewed_layer(box, args.output_id)
    bench = box.runtime.bench_layer(result, args.output_id, cancel=box.cancellation)
    frames = [
        f"- {frame['width']:g} x {frame['height']:g}, {frame['bars']} bars: "
        f"layout {frame['layout_ms']:.2f} ms, paint {frame['paint_ms']:.2f} ms, "
        f"{counted(int(frame['commands']), 'call')}"
        for frame in bench.frames
    ]
    lines = [f"Revision {revision}.", *_bench_lines(args.output_id, bench, result), *frames]
    return done(lines, **{**bench.to_dict(), "revision": revision, "output_id": args.output_id})


class DryRunLayerPaint(BenchLayer):
    width: Annotated[int, Field(ge=1, le=8192)] = 1200
    """In pixels."""
    height: Annotated[int, Field(ge=1, le=8192)] = 600


@tool(DryRunLayerPaint, read_only=True)
def dry_run_layer_paint(box: Workspace, args: DryRunLayerPaint) -> ToolResult:
    """Paint one frame of a layer for the bars in view, and learn what the user would see: the paint calls by
    kind, their bounds in pixels, how many fall off screen or have a coordinate that is not finite, and
    errors.

    Example: {"outputId": "profile", "width": 800, "height": 400}
    """
    from onbar.runtime import View

    revision, result = _previewed_layer(box, args.output_id)
    shown, _ = bars_in_view(result.market, box.chart, box.viewport)
    if not len(shown):
        raise Refusal(
            "No calculated bar is in view. Call inspect_preview, or move the view with set_viewport."
        )
    first, last = int(shown.time[0]), int(shown.time[-1])
    view = View(args.width, args.height, first, last)
    painting = box.runtime.paint(result, args.output_id, view, cancel=box.cancellation)
    calls = Counter(command["op"] for command in painting.commands)
    boxes = [_extent(command) for command in painting.commands if command.get("points") != []]
    off_screen = sum(x2 < 0 or y2 < 0 or x1 > args.width or y1 > args.height for x1, y1, x2, y2 in boxes)
    bounds = dict(zip(("left", "top", "right", "bottom"), _union(boxes), strict=True)) if boxes else None
    return done(
        [
            f"The layer {args.output_id} of revision {revision} "
            f"{'FAILED' if painting.failures else 'painted'} "
            f"at {args.width} x {args.height}, on {len(shown)} bars from {describe_time(first, shown)}.",
            *failure_lines(painting.failures, result.definition.files, result.market),
            f"Calls: {names(f'{op} {count}' for op, count in calls.items())}.",
            f"Bounds: {', '.join(f'{edge} {at:.6g}' for edge, at in bounds.items())}." if bounds else "",
            f"Wholly off screen: {off_screen}. Dropped as not finite: {painting.not_finite}.",
            "Take pixels from view.x(time) and view.y(price), and skip NaN."
            * bool(off_screen or painting.not_finite),
        ],
        revision=revision,
        output_id=args.output_id,
        width=args.width,
        height=args.height,
        calls=dict(calls),
        calls_total=len(painting.commands),
        bounds=bounds,
        off_screen=off_screen,
        not_finite=painting.not_finite,
        errors=[asdict(failure) for failure in painting.failures],
    )


def _extent(command: Mapping[str, Any]) -> _Box:
    """Text counts as its anchor, since its size depends on the browser's font."""
    match command:
        case {"op": "line", "x1": x1, "y1": y1, "x2": x2, "y2": y2}:
            corners = [(x1, y1), (x2, y2)]
        case {"op": "rect", "x": x, "y": y, "w": width, "h": height}:
            corners = [(x, y), (x + width, y + height)]
        case {"op": "circle", "x": x, "y": y, "r": radius}:
            corners = [(x - radius, y - radius), (x + radius, y + radius)]
        case {"op": "path", "points": points}:
            corners = points
        case _:
            corners = [(command["x"], command["y"])]
    return _union([(x, y, x, y) for x, y in corners])


def _union(boxes: Sequence[_Box]) -> _Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)

"""A run's result as a page draws it. Only data goes in, never a definition's source."""

import re
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import TYPE_CHECKING, Any

from onbar.chart.describe import format_number
from onbar.chart.page.scene import UP, Scene, packed_colors, plot
from onbar.core.diagnostics import Diagnostic, Severity
from onbar.core.manifest import OutputDeclaration
from onbar.core.output_kinds import OUTPUT_KINDS
from onbar.market import Bars
from onbar.market.trading_dates import bar_name

if TYPE_CHECKING:
    from onbar.runtime import Failure, Result

# For outputs that declare no color. None is a candle's green or red, and each reads on light and on dark.
_PALETTE = ("#3d7bfd", "#f59e0b", "#a855f7", "#06b6d4", "#ec4899", "#84a80b", "#f97316", "#7c8aa5")
_PLACED = re.compile(r"([^:\n]+\.[jt]s):(\d+)(?::(\d+))?: (.*)", re.DOTALL)
_EVENT_FIELDS = ("event", "intent", "label", "subtitle", "bar_time", "start", "known_at", "price", "payload")


def run_scene(result: "Result") -> Scene:
    declared = result.manifest.events if result.manifest else {}
    shown = {"color", "paint", "description", "payload"}
    return {
        "status": result.status,
        "events": [{name: getattr(event, name) for name in _EVENT_FIELDS} for event in result.events],
        "eventKinds": {id: event.model_dump(mode="json", include=shown) for id, event in declared.items()},
        "studies": list(_studies(result)),
        "problems": [
            *(issue.to_dict() for issue in result.issues),
            *(_failure(failure, result.market) for failure in result.failures),
            *(_warning(warning.message) for warning in result.warnings),
        ],
        "logs": [{"bar_time": log.bar_time, "message": log.message} for log in result.logs],
        "logsDropped": result.logs_dropped,
    }


def unrun_scene(issues: Iterable[Diagnostic], cause: str | None = None) -> Scene:
    """The scene of a draft that could not be run."""
    return {
        "status": "invalid",
        "events": [],
        "eventKinds": {},
        "studies": [],
        "problems": [*(issue.to_dict() for issue in issues), *([problem("error", cause)] if cause else [])],
        "logs": [],
        "logsDropped": 0,
    }


def problem(severity: Severity, message: str) -> Scene:
    return {"severity": severity, "message": message, **dict.fromkeys(("help", "path", "line", "column"))}


def _warning(message: str) -> Scene:
    """A warning about a line begins with that place."""
    if not (found := _PLACED.fullmatch(message)):
        return problem("warning", message)
    path, line, column, rest = found.groups()
    return {**problem("warning", rest), "path": path, "line": int(line), "column": column and int(column)}


def _failure(failure: "Failure", bars: Bars) -> Scene:
    place = {"path": failure.path, "line": failure.line, "column": failure.column}
    if failure.bar_time is None:
        return {**problem("error", failure.message), **place}
    times = "On" if failure.count == 1 else f"On {failure.count:,} bars, first on"
    bar = "a bar before the window" if failure.bar_index is None else f"bar {failure.bar_index}"
    when = f"{times} {bar} ({bar_name(bars, failure.bar_time)})."
    return {**problem("error", failure.message), **place, "help": when}


def _studies(result: "Result") -> Iterator[Scene]:
    if result.manifest is None or not len(result.market):
        return
    for declared, spare_color in zip(result.manifest.outputs.values(), cycle(_PALETTE)):
        if declared.id in result.outputs:
            color = declared.color or (UP if OUTPUT_KINDS[declared.kind].colors_by_sign else spare_color)
            yield {
                "key": f"output:{declared.id}",
                "label": declared.label or declared.id,
                "pane": "price" if declared.pane == "price" else f"output:{declared.pane}",
                "color": color,
                **_drawn(declared, result.outputs[declared.id], result.market, color),
            }


def _drawn(declared: OutputDeclaration, output: Scene, bars: Bars, color: str) -> Scene:
    kind = OUTPUT_KINDS[declared.kind]
    own_color = declared.color if kind.colors_by_sign else color
    stroke = {"stroke": {"width": declared.width, "style": declared.style}}
    colors = {"colors": packed_colors(output["colors"])} if "colors" in output else {}
    match kind.storage:
        case "series":
            return {"plots": [plot(output["values"], bars, own_color, 2, kind.name) | stroke | colors]}
        case "columns":
            return {kind.name: [plot(output[name], bars, own_color) | colors for name in kind.columns]}
        case "colors":
            return {kind.name: {**colors, "between": [f"output:{id}" for id in declared.between or ()]}}
        case "shapes":
            return {kind.table: output["items"], **stroke}
        case "items":
            return {"zones": [_zone(item) for item in output["items"]], **stroke}
        case "latest":
            rows = [[_cell(cell) for cell in row] for item in output["items"] for row in item["rows"]]
            return {kind.name: {"rows": rows, "position": declared.position, "color": declared.color}}
        case "records":
            times = (record["time"] for record in output["items"])
            return {"layer": declared.id, "lastRecordTime": max(times, default=None)}


def _cell(given: Any) -> Scene:
    cell = given if isinstance(given, dict) else {"text": given, "color": None, "background": None}
    content = cell["text"]
    if isinstance(content, bool):
        content = str(content).lower()
    text = format_number(content) if isinstance(content, float) else "" if content is None else str(content)
    return {**cell, "text": text, "isNumber": isinstance(content, int | float)}


def _zone(item: Scene) -> Scene:
    top, bottom = (item["price"],) * 2 if "price" in item else (item["top"], item["bottom"])
    return {
        "start": item["start"],
        "end": item["ended_at"],
        "top": top,
        "bottom": bottom,
        "label": item["label"],
        "color": item["color"],
    }

"""A run's series and drawn items, summed up or around one bar."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from onbar.chart.describe import describe_time, format_number
from onbar.core.output_kinds import ITEM_KINDS, OUTPUT_KINDS
from onbar.market import Bars
from onbar.tools.authoring.wording import compact
from onbar.tools.results import clip, counted

if TYPE_CHECKING:
    from onbar.runtime import BarColors

Output = Mapping[str, Any]
_ITEMS_IN_DATA = 50
_DATA_CHARACTERS = 4096
_COLORS_LISTED = 8
_TABLE_CHARACTERS = 600


def summarize(output: Output, bars: Bars, window: slice | None) -> dict[str, Any]:
    """Sums up an output. Given a window of bars, it covers only those."""
    if "items" not in output:
        return _per_bar(output, bars, window)
    items = output["items"]
    if window:
        times = bars.time[window]
        items = [item for item in items if _overlaps(_span(item), int(times[0]), int(times[-1]))]
    latest = [_without_bulk(item) for item in items[-_ITEMS_IN_DATA:]]
    summary = {"kind": output["kind"], "items_total": len(items), "items": latest}
    if output["kind"] in ITEM_KINDS:
        summary["active"] = sum(item["ended_at"] is None for item in items)
    return summary


def summary_lines(id: str, summary: Mapping[str, Any], most_items: int, bars: Bars) -> list[str]:
    head = f"{id} ({summary['kind']})"
    if "items" in summary:
        shown = summary["items"][-most_items:]
        active = f", {summary['active']} never ended" if "active" in summary else ""
        cut = f", cut to the latest {len(shown)}" if len(shown) < summary["items_total"] else ""
        return [
            f"{head}: {counted(summary['items_total'], 'item')}{active}{cut}.",
            *(_item_line(item, bars) for item in shown),
        ]
    parts = [
        _series_text(summary, bars) if name == "values" else f"{name} {_series_text(summary[name], bars)}"
        for name in OUTPUT_KINDS[summary["kind"]].columns
    ]
    if "colors" in summary:
        parts.append(f"colors {', '.join(color or 'none' for color in summary['colors'])}")
    elif "colors_total" in summary:
        counts = [f"{color} on {counted(count, 'bar')}" for color, count in summary["bars_by_color"].items()]
        more = summary["colors_total"] - len(counts)
        parts.append(", ".join(counts + [f"and {more:,} more colors"] * bool(more)) or "no color on any bar")
    is_window = "colors" in summary or "values" in summary or "values" in summary.get("close", ())
    return [f"{head}{', on those bars' * is_window}: {'; '.join(parts)}."]


def _per_bar(output: Output, bars: Bars, window: slice | None) -> dict[str, Any]:
    summary = {"kind": output["kind"]}
    for name in OUTPUT_KINDS[output["kind"]].columns:
        figures = _series(output[name], bars, window)
        summary |= figures if name == "values" else {name: figures}
    return summary | _colors(output["colors"], window) if "colors" in output else summary


def _colors(colors: "BarColors", window: slice | None) -> dict[str, Any]:
    if window:
        return {"colors": colors[window].tolist()}
    counts = np.bincount(colors.codes, minlength=1)
    counts[0] = 0
    commonest = np.argsort(-counts, kind="stable")[:_COLORS_LISTED]
    return {
        "colors_total": int(np.count_nonzero(counts)),
        "bars_by_color": {colors.palette[code]: int(counts[code]) for code in commonest if counts[code]},
    }


def _series_text(figures: Mapping[str, Any], bars: Bars) -> str:
    if "values" in figures:
        return ", ".join(map(format_number, figures["values"]))
    if not figures["count"]:
        return "no value on any bar"
    extremes = ", ".join(f"{name} {format_number(figures[name])}" for name in ("min", "max", "last"))
    return (
        f"{counted(figures['count'], 'value')} from {describe_time(figures['first_time'], bars)}; {extremes}"
    )


def _series(values: Any, bars: Bars, window: slice | None) -> dict[str, Any]:
    if window:
        return {"values": [float(value) if np.isfinite(value) else None for value in values[window]]}
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return {"count": 0, "first_time": None, "min": None, "max": None, "last": None}
    return {
        "count": len(known),
        "first_time": int(bars.time[known[0]]),
        "min": float(values[known].min()),
        "max": float(values[known].max()),
        "last": float(values[known[-1]]),
    }


def _without_bulk(item: Output) -> Output:
    """A layer's record or a table may be huge. Then its content is given as the start of its JSON."""
    name = "rows" if "rows" in item else "data"
    text = json.dumps(item.get(name), ensure_ascii=False)
    return (
        item if len(text) <= _DATA_CHARACTERS else {**item, name: clip(text, _DATA_CHARACTERS), "cut": True}
    )


def _span(item: Output) -> list[float]:
    if "ended_at" in item:
        return [item["start"], np.inf if item["ended_at"] is None else item["ended_at"]]
    if "from" in item:
        return [item["from"]["time"], item["to"]["time"]]
    return [item.get("start", item["time"]), item["time"]]


def _overlaps(span: list[float], first: int, last: int) -> bool:
    return min(span) <= last and max(span) >= first


def _item_line(item: Output, bars: Bars) -> str:
    def point(place: Output) -> str:
        return f"{format_number(place['price'])} at {describe_time(place['time'], bars)}"

    if "ended_at" in item:
        prices = [item["price"]] if "price" in item else [item["bottom"], item["top"]]
        end = (
            "active"
            if item["ended_at"] is None
            else f"ended {describe_time(item['ended_at'], bars)} ({item['end_reason']})"
        )
        text = f'key "{clip(item["key"], 60)}", {" to ".join(map(format_number, prices))}, '
        text += f"created {describe_time(item['created_at'], bars)}, {end}"
    elif "from" in item:
        text = f"{point(item['from'])} to {point(item['to'])}"
    else:
        text = point(item) if "price" in item else describe_time(item["time"], bars)
    if "rows" in item:
        text += f", rows {compact(item['rows'], _TABLE_CHARACTERS)}"
    elif "ended_at" not in item and "data" not in item and "key" in item:
        text = f'key "{clip(item["key"], 60)}", {text}'
    label = f', "{clip(item["label"])}"' if item.get("label") else ""
    data = "" if item.get("data") is None else f", data {compact(item['data'], 150)}"
    return f"- {text}{label}{data}"

"""A run's series and drawn items, summed up or around one bar."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from onbar.chart.describe import describe_time, format_number
from onbar.core.output_kinds import ITEM_KINDS
from onbar.market import Bars
from onbar.tools.authoring.wording import compact
from onbar.tools.results import clip, counted

Output = Mapping[str, Any]
_ITEMS_IN_DATA = 50
_DATA_CHARACTERS = 4096


def summarize(output: Output, bars: Bars, window: slice | None) -> dict[str, Any]:
    """Sums up an output. Given a window of bars, it covers only those."""
    if "values" in output:
        return {"kind": output["kind"], **_series(output["values"], bars, window)}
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
    if "values" in summary:
        return [f"{head}, on those bars: {', '.join(map(format_number, summary['values']))}."]
    if not summary["count"]:
        return [f"{head}: no value on any bar."]
    figures = ", ".join(f"{name} {format_number(summary[name])}" for name in ("min", "max", "last"))
    first = describe_time(summary["first_time"], bars)
    return [f"{head}: {counted(summary['count'], 'value')} from {first}; {figures}."]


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
    """A layer's record may hold hundreds of kilobytes. Then its data is given as the start of its JSON."""
    text = json.dumps(item.get("data"), ensure_ascii=False)
    return (
        item if len(text) <= _DATA_CHARACTERS else {**item, "data": clip(text, _DATA_CHARACTERS), "cut": True}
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
    label = f', "{clip(item["label"])}"' if item.get("label") else ""
    data = "" if item.get("data") is None else f", data {compact(item['data'], 150)}"
    return f"- {text}{label}{data}"

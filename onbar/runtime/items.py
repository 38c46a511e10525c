"""How a result holds what was drawn until it is read, and the items that are then made of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from onbar.core.output_kinds import OUTPUT_KINDS
from onbar.runtime.drawing_rows import LAYOUT_BY_KIND, RowLayout
from onbar.runtime.replies import PutRow

Item = dict[str, Any]

Level = tuple[PutRow, int, int, Any, int | None, str | None]
"""An hline or range: its latest row and that row's time, when it was created, its data, its end and why."""

_LEVEL_FIELDS = ("label", "color", "data", "start", "created_at", "ended_at", "end_reason")
_HLINE: Item = dict.fromkeys(("key", "price", *_LEVEL_FIELDS))
_RANGE: Item = dict.fromkeys(("key", "top", "bottom", *_LEVEL_FIELDS))


def key_of(level: Level) -> str:
    (_, _, serial, key, *_), *_ = level
    return f"auto:{serial}" if key is None else key


def item_maker(kind: str) -> Callable[[Any], Item]:
    """It takes a `Level`, a shape's values, or a table's time and values. A record is an item already."""
    match OUTPUT_KINDS[kind].storage:
        case "items":
            return _level
        case "shapes":
            return LAYOUT_BY_KIND[kind].item
        case "latest":
            return partial(_latest, LAYOUT_BY_KIND[kind])
        case _:
            return dict


def _level(level: Level) -> Item:
    (_, _, serial, key, top, bottom, label, color, start, _), time, created_at, data, ended_at, reason = level
    # Copying a dict is quicker than growing one.
    item = (_HLINE if bottom is None else _RANGE).copy()
    item["key"] = f"auto:{serial}" if key is None else key
    if bottom is None:
        item["price"] = top
    else:
        item["top"], item["bottom"] = top, bottom
    item["label"], item["color"], item["data"] = label, color, data
    item["start"], item["created_at"] = time if start is None else start, created_at
    item["ended_at"], item["end_reason"] = ended_at, reason
    return item


def _latest(layout: RowLayout, drawn: tuple[int, list[Any]]) -> Item:
    time, values = drawn
    return {"time": time, **layout.item(values)}

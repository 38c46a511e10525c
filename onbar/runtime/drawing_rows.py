"""The rows of shapes, tables and layers' records on the wire, as the table of output kinds describes them."""

from collections.abc import Iterator
from typing import Any

from onbar.core.output_kinds import OUTPUT_KINDS, OutputField, OutputKind


class RowLayout:
    """A row is its bar's index, its output's number, and then one value a field. A point takes two."""

    def __init__(self, kind: OutputKind) -> None:
        self.kind = kind
        self.columns = [column for field in kind.fields for column in _columns(field)]
        numbered = list(enumerate(self.columns))
        self.times = [at for at, column in numbered if column.type == "time"]
        self.texts = [(at, column) for at, column in numbered if column.limit and column.type != "cells"]
        self.key_at = next((at for at, column in numbered if column.name == "key"), None)
        self.cells = [(at, column) for at, column in numbered if column.type == "cells"]

    def fill_times(self, values: list[Any], bar_time: int) -> int:
        """Gives each time that was left out the bar's own. Returns the latest of them."""
        for at in self.times:
            if values[at] is None:
                values[at] = bar_time
        return max((values[at] for at in self.times), default=bar_time)

    def item(self, values: list[Any]) -> dict[str, Any]:
        """It has a key only if it was given one."""
        values = list(values)
        for at, _ in self.cells:
            values[at] = [[_cell(cell) for cell in row] for row in values[at]]
        rest = iter(values)
        item = {
            field.name: {"time": next(rest), "price": next(rest)} if field.type == "point" else next(rest)
            for field in self.kind.fields
        }
        if item.get("key", "") is None:
            del item["key"]
        return item


def _cell(cell: Any) -> Any:
    return dict(zip(("text", "color", "background"), cell, strict=True)) if type(cell) is tuple else cell


def cell_texts(rows: list[list[Any]]) -> Iterator[str]:
    """Of cells as they are on the wire: one for each, which is empty unless it holds a string."""
    for row in rows:
        for cell in row:
            content = cell[0] if type(cell) is tuple else cell
            yield content if type(content) is str else ""


def _columns(field: OutputField) -> Iterator[OutputField]:
    if field.type == "point":
        yield OutputField(f"{field.name}.time", "time")
        yield OutputField(f"{field.name}.price", "price")
    else:
        yield field


ROW_LAYOUTS = [RowLayout(kind) for kind in OUTPUT_KINDS.values() if kind.table]
LAYOUT_BY_KIND = {layout.kind.name: layout for layout in ROW_LAYOUTS}
SHAPE_LAYOUTS = [layout for layout in ROW_LAYOUTS if layout.kind.storage == "shapes"]
LATEST_LAYOUTS = [layout for layout in ROW_LAYOUTS if layout.kind.storage == "latest"]
(RECORD_LAYOUT,) = (layout for layout in ROW_LAYOUTS if layout.kind.storage == "records")

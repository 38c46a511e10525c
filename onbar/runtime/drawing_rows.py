"""The rows of shapes and of layers' records on the wire, as the table of output kinds describes them."""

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
        self.texts = [(at, column) for at, column in numbered if column.limit]

    def fill_times(self, values: list[Any], bar_time: int) -> int:
        """Gives each time that was left out the bar's own. Returns the latest of them."""
        for at in self.times:
            if values[at] is None:
                values[at] = bar_time
        return max((values[at] for at in self.times), default=bar_time)

    def item(self, values: list[Any]) -> dict[str, Any]:
        rest = iter(values)
        return {
            field.name: {"time": next(rest), "price": next(rest)} if field.type == "point" else next(rest)
            for field in self.kind.fields
        }


def _columns(field: OutputField) -> Iterator[OutputField]:
    if field.type == "point":
        yield OutputField(f"{field.name}.time", "time")
        yield OutputField(f"{field.name}.price", "price")
    else:
        yield field


ROW_LAYOUTS = [RowLayout(kind) for kind in OUTPUT_KINDS.values() if kind.table]
SHAPE_LAYOUTS = [layout for layout in ROW_LAYOUTS if layout.kind.storage == "shapes"]
(RECORD_LAYOUT,) = (layout for layout in ROW_LAYOUTS if layout.kind.storage == "records")

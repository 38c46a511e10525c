"""The table of output kinds. It is JSON, because the engine and the typechecker read it too."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from onbar.core.limits import Limits

Storage = Literal["series", "shapes", "items", "records"]
"""A number for each bar; figures that stay as drawn; levels and zones that end; JSON for a layer to paint."""


@dataclass(frozen=True)
class OutputField:
    name: str
    type: Literal["time", "price", "point", "text", "color", "choice", "data"]
    optional: bool = False
    """Left out, a time is the bar's own, a choice is the first, and anything else is None."""
    limit: str | None = None
    """The field of `Limits` that bounds its length."""
    choices: tuple[str, ...] = ()

    def longest(self, limits: Limits) -> int:
        assert self.limit is not None
        most: int = getattr(limits, self.limit)
        return most << 10 if self.limit.endswith("_kb") else most


@dataclass(frozen=True)
class OutputKind:
    name: str
    storage: Storage
    fields: tuple[OutputField, ...]
    """Of a drawing call, in the order that they have on the wire."""
    table: str
    """The name of its rows on the wire and in a page's scene, for shapes and records."""
    colors_by_sign: bool
    """Whether, with no color declared, it is green above zero and red below."""


def _kind(name: str, row: dict[str, Any]) -> OutputKind:
    fields = tuple(
        OutputField(name, **{**field, "choices": tuple(field.get("choices", ()))})
        for name, field in row.get("fields", {}).items()
    )
    return OutputKind(name, row["storage"], fields, row.get("table", ""), row.get("colorsBySign", False))


_TABLE = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
OUTPUT_KINDS = {name: _kind(name, row) for name, row in _TABLE.items()}


def kinds_stored_as(storage: Storage) -> tuple[str, ...]:
    return tuple(name for name, kind in OUTPUT_KINDS.items() if kind.storage == storage)


SERIES_KINDS = kinds_stored_as("series")
ITEM_KINDS = kinds_stored_as("items")

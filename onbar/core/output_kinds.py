"""The table of output kinds. It is JSON, because the engine and the typechecker read it too."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from onbar.core.limits import Limits

Storage = Literal["series", "columns", "colors", "shapes", "items", "latest", "records"]
"""How a kind is kept. docs/extending.md describes each."""


@dataclass(frozen=True)
class OutputField:
    name: str
    type: Literal["time", "price", "point", "text", "color", "choice", "data", "cells"]
    optional: bool = False
    """Left out, a time is the bar's own, a choice is the first, and anything else is None."""
    limit: str | None = None
    """The field of `Limits` that bounds its length, or that of each cell."""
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
    """The name of its rows on the wire and in a page's scene, where it has rows of its own."""
    colors_by_sign: bool
    """Whether, with no color declared, it is green where it is up and red where it is down."""
    columns: tuple[str, ...]
    """The names of the numbers that it has for each bar."""
    styles: tuple[str, ...]
    positions: tuple[str, ...]
    """What a declaration may choose from. The first of each is the default."""

    @property
    def is_per_bar(self) -> bool:
        """Whether it may have a color for each bar, and has no items."""
        return self.storage in ("series", "columns", "colors")


def _kind(name: str, row: dict[str, Any]) -> OutputKind:
    fields = tuple(
        OutputField(name, **{**field, "choices": tuple(field.get("choices", ()))})
        for name, field in row.get("fields", {}).items()
    )
    return OutputKind(
        name,
        row["storage"],
        fields,
        table=row.get("table", ""),
        colors_by_sign=row.get("colorsBySign", False),
        columns=("values",) if row["storage"] == "series" else tuple(row.get("columns", ())),
        styles=tuple(row.get("styles", ())),
        positions=tuple(row.get("positions", ())),
    )


_TABLE = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
OUTPUT_KINDS = {name: _kind(name, row) for name, row in _TABLE.items()}


def kinds_stored_as(storage: Storage) -> tuple[str, ...]:
    return tuple(name for name, kind in OUTPUT_KINDS.items() if kind.storage == storage)


SERIES_KINDS = kinds_stored_as("series")
ITEM_KINDS = kinds_stored_as("items")
REMOVABLE_KINDS = (*kinds_stored_as("shapes"), *ITEM_KINDS)

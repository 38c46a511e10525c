"""What outputs hold for each bar of a result: columns of numbers, and colors."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from onbar.core.manifest import Manifest
from onbar.core.memory import Charge
from onbar.core.output_kinds import OUTPUT_KINDS
from onbar.market.bars import Values

Codes = NDArray[np.unsignedinteger[Any]]
_PALETTE_ENTRY_BYTES = 200


class SliceNumbers(NamedTuple):
    columns: list[Values]
    """Those of each output in turn."""
    codes: dict[int, Codes]
    """By output number. They count from 1 in the slice's own palette, and 0 is no color."""


class BarColors(Sequence[str | None]):
    """A color or None for each bar. That of bar `i` is `palette[codes[i]]`, and `palette[0]` is None."""

    def __init__(self, palette: Sequence[str | None], codes: Codes) -> None:
        self.palette = palette
        self.codes = codes

    def __len__(self) -> int:
        return len(self.codes)

    @overload
    def __getitem__(self, index: int) -> str | None: ...
    @overload
    def __getitem__(self, index: slice) -> "BarColors": ...
    def __getitem__(self, index: int | slice) -> "str | BarColors | None":
        if isinstance(index, slice):
            return BarColors(self.palette, self.codes[index])
        return self.palette[self.codes.item(index)]

    def __iter__(self) -> Iterator[str | None]:
        return iter(self.tolist())

    def tolist(self) -> list[str | None]:
        return [self.palette[code] for code in self.codes.tolist()]

    def __repr__(self) -> str:
        return f"<BarColors: {len(self.palette) - 1:,} colors on {len(self):,} bars>"


class _ColorColumn:
    """Its codes take one byte a bar, and widen only when the palette outgrows them."""

    def __init__(self, count: int, charge: Charge) -> None:
        charge.add(count)
        self.codes: Codes = np.zeros(count, np.uint8)
        self.palette: dict[str | None, int] = {None: 0}
        self._charge = charge
        self._slice_codes: Codes = np.zeros(1, np.uint8)
        """For each of the slice's own codes, that in the whole palette."""

    def add_palette(self, colors: list[str]) -> None:
        palette = self.palette
        self._charge.add(_PALETTE_ENTRY_BYTES * sum(color not in palette for color in colors))
        own_codes = [0, *(palette.setdefault(color, len(palette)) for color in colors)]
        needed, held = np.min_scalar_type(len(palette) - 1), self.codes.nbytes
        if needed.itemsize > self.codes.itemsize:
            self._charge.add(needed.itemsize * len(self.codes))
            self.codes = self.codes.astype(needed)
            self._charge.add(-held)
        self._slice_codes = np.array(own_codes, self.codes.dtype)

    def write(self, span: slice, codes: Codes) -> None:
        self.codes[span] = self._slice_codes[codes]


class PerBarOutputs:
    """Those of one result. The slices are written in place."""

    def __init__(self, manifest: Manifest, charge: Charge) -> None:
        kinds = {id: OUTPUT_KINDS[output.kind] for id, output in manifest.outputs.items()}
        self.kinds = {id: kind for id, kind in kinds.items() if kind.is_per_bar}
        self._ids = list(kinds)
        self._columns: dict[tuple[str, str], Values] = {
            (id, name): np.empty(0) for id, kind in kinds.items() for name in kind.columns
        }
        self._colors: dict[str, _ColorColumn] = {}
        self._charge = charge
        self._count = 0

    def reserve(self, count: int) -> None:
        """Once, with the number of bars. The colors of a series get room only when it has some."""
        self._charge.add(8 * count * len(self._columns))
        self._columns = {name: np.empty(count) for name in self._columns}
        self._count = count
        for id, kind in self.kinds.items():
            if not kind.columns:
                self._colors[id] = _ColorColumn(count, self._charge)

    def add_palette(self, number: int, colors: list[str]) -> None:
        """Comes before the slice's numbers."""
        id = self._ids[number]
        if id not in self._colors:
            self._colors[id] = _ColorColumn(self._count, self._charge)
        self._colors[id].add_palette(colors)

    def write(self, span: slice, numbers: SliceNumbers | None) -> None:
        for index, values in enumerate(self._columns.values()):
            values[span] = np.nan if numbers is None else numbers.columns[index]
        for number, codes in numbers.codes.items() if numbers else ():
            self._colors[self._ids[number]].write(span, codes)

    def output(self, id: str, count: int) -> dict[str, Any]:
        """Its first `count` bars."""
        kind = self.kinds[id]
        parts: dict[str, Any] = {name: self._columns[id, name][:count] for name in kind.columns}
        if column := self._colors.get(id):
            parts["colors"] = BarColors(tuple(column.palette), column.codes[:count])
        elif not kind.columns:
            parts["colors"] = BarColors((None,), np.zeros(count, np.uint8))
        return {"kind": kind.name, **parts}

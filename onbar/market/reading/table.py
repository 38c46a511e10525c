"""What every format is read into: named columns of text or typed values, and each row's place in the file."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import DataError
from onbar.market.reading.names import words_of

Column = Any
"""A pyarrow Array or ChunkedArray."""
Mask = NDArray[np.bool_]

_PADDING = " \t\r\n\u00a0\u202f\u2009\u3000\u200b\u200e\u200f\ufeff\"'="


@dataclass(frozen=True)
class Table:
    names: list[str] | None
    """None where the file has no header."""
    columns: list[Column]
    rows: NDArray[np.int64]
    """Each row's number in messages: its line in a text file, its row in a sheet, or a count from 1."""
    symbol: str = ""
    """The symbol, where the file names it outside the columns, as in a sheet's name."""
    separator: str = ""
    detected_encoding: str = ""
    """Empty for UTF-8, for a stated encoding, and for what is not text."""

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, keep: Mask) -> "Table":
        if keep.all():
            return self
        mask = pa.array(keep)
        return replace(self, columns=[column.filter(mask) for column in self.columns], rows=self.rows[keep])

    def name(self, column: int) -> str:
        return quoted(self.names[column]) if self.names and self.names[column] else f"column {column + 1}"

    def cell(self, column: int, index: int) -> str:
        return quoted(as_text(self.columns[column][index : index + 1])[0].as_py())

    def fault(self, column: int, faulty: Mask, problem: str) -> DataError:
        index = int(faulty.argmax())
        return DataError(
            f"row {self.rows[index]}: {self.cell(column, index)} in {self.name(column)} {problem}"
        )


def quoted(text: str) -> str:
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
    return ", ".join(map(quoted, names[:12])) + more


def counted(rows: NDArray[np.int64], noun: str = "row") -> str:
    """Such as "3 rows (the first is row 17)"."""
    if len(rows) == 1:
        return f"1 {noun} (row {rows[0]})"
    return f"{len(rows):,} {noun}s (the first is row {rows.min()})"


def matching(names: Sequence[str], wanted: str) -> list[str]:
    """The name itself, else those that differ only in case and punctuation."""
    key = "".join(words_of(wanted))
    return [wanted] if wanted in names else [name for name in names if "".join(words_of(name)) == key]


def choose(names: Sequence[str], wanted: str | None, plural: str = "symbols") -> str:
    if wanted is None:
        if len(names) == 1:
            return names[0]
        raise DataError(f"it holds {len(names):,} {plural}: {listed(names)}; choose one with --symbol")
    found = matching(names, wanted)
    if len(found) != 1:
        repair = did_you_mean(wanted, names[:5000]) or "give one of those"
        raise DataError(f"--symbol {quoted(wanted)} is not among its {plural}: {listed(names)}; {repair}")
    return found[0]


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def as_text(column: Column) -> Column:
    """The cells as text, trimmed of spaces and of a spreadsheet's ="…". A missing value is ""."""
    if pa.types.is_timestamp(column.type):
        # Formatting a zone would need the host's zone files.
        column = column.cast(pa.timestamp(column.type.unit))
    try:
        text = column if is_text(column) else column.cast(pa.string())
    except pa.ArrowException:
        text = pa.array([cell_text(value) for value in column.to_pylist()], pa.string())
    return pc.utf8_trim(text.fill_null(""), _PADDING)


def matches(text: Column, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(text, pattern), dtype=np.bool_)


def distinct(text: Column) -> tuple[list[str], NDArray[np.int64]]:
    """The different values, and for each row which of them it has."""
    values = pc.unique(text)
    return values.to_pylist(), np.asarray(pc.index_in(text, values), dtype=np.int64)


def sample(column: Column, size: int = 40) -> list[str]:
    """Filled cells from all along the column."""
    places = np.linspace(0, len(column) - 1, min(size, len(column))).astype(np.int64)
    cells = pa.chunked_array([in_one_piece(column[place : place + 1]) for place in places], column.type)
    return [cell for cell in as_text(cells).to_pylist() if cell]


def differs(table: Table, column: int, other: int) -> bool:
    """Whether a column holds anything, and something else than the other, going by a sample."""
    if column == other:
        return False
    cells = sample(table.columns[column])
    return any(cell.strip("0.,") for cell in cells) and cells != sample(table.columns[other])


def column_of(values: Sequence[Any]) -> Column:
    """For Python values, as JSON and workbooks give them: numbers if all are, otherwise text."""
    if set(map(type, values)) <= {int, float, type(None)}:
        try:
            return pa.array(np.array(values, dtype=np.float64), from_pandas=True)
        except OverflowError:
            pass
    return pa.array([cell_text(value) for value in values], pa.string())


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e19:
        return str(int(value))
    return "" if value is None else str(value)


def in_one_piece(column: Column) -> Column:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column

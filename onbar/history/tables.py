"""Rows with typed columns, as a frame or as a file that is written in flat memory, whole or not at all."""

import csv
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onbar.core.text import printable, spreadsheet_safe
from onbar.market.timeframe import format_time
from onbar.runtime.export import check_destination, write_whole

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, str]
"""Each name's type: one of a payload field's."""
_ROWS_IN_GROUP = 20_000


def common_type(types: Iterable[str]) -> str:
    distinct = set(types)
    if len(distinct) == 1:
        return distinct.pop()
    return "number" if distinct and distinct <= {"number", "integer"} else "string"


def type_of(values: Iterable[object]) -> str:
    def one(value: object) -> str:
        if isinstance(value, bool | str):
            return "boolean" if isinstance(value, bool) else "string"
        return "integer" if isinstance(value, int) and abs(value) < 2**63 else "number"

    return common_type(one(value) for value in values if value is not None)


def frame(columns: Columns, rows: Sequence[Sequence[Any]]) -> "pd.DataFrame":
    table: pd.DataFrame = _arrow(columns, rows).to_pandas()
    return table


def write(
    path: str | os.PathLike[str],
    name: str,
    columns: Columns,
    items: Iterable[Any],
    row_of: Callable[[Any], Sequence[Any]],
) -> int:
    """Returns how many items there were. JSON lists each one's `to_dict()` under `name`."""
    file = check_destination(path)
    counter = itertools.count()
    counted = (item for item, _ in zip(items, counter, strict=False))
    writers: dict[str, Callable[[Path], None]] = {
        ".json": lambda partial: _write_json(partial, name, counted),
        ".csv": lambda partial: _write_csv(partial, columns, map(row_of, counted)),
        ".parquet": lambda partial: _write_parquet(partial, columns, map(row_of, counted)),
    }
    write_whole(file, writers[file.suffix.lower()])
    return next(counter)


def _write_json(path: Path, name: str, items: Iterable[Any]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{{"{name}": [')
        for index, item in enumerate(items):
            file.write((",\n" if index else "\n") + json.dumps(item.to_dict(), allow_nan=False))
        file.write("\n]}\n")


def _write_csv(path: Path, columns: Columns, rows: Iterable[Sequence[Any]]) -> None:
    is_time = [type == "time" for type in columns.values()]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(_cell, row, is_time) for row in rows)


def _cell(value: Any, is_time: bool) -> Any:
    if isinstance(value, str):
        return printable(spreadsheet_safe(value))
    return format_time(value) if is_time and value is not None else value


def _write_parquet(path: Path, columns: Columns, rows: Iterator[Sequence[Any]]) -> None:
    import pyarrow.parquet as pq

    with path.open("wb") as file, pq.ParquetWriter(file, _arrow(columns, []).schema) as writer:
        while group := list(itertools.islice(rows, _ROWS_IN_GROUP)):
            writer.write_table(_arrow(columns, group))


def _arrow(columns: Columns, rows: Sequence[Sequence[Any]]) -> Any:
    import pyarrow as pa

    types: dict[str, tuple[Any, Callable[[Any], Any]]] = {
        "number": (pa.float64(), float),
        "integer": (pa.int64(), int),
        "boolean": (pa.bool_(), bool),
        "time": (pa.timestamp("ms", "UTC"), int),
        # A lone surrogate is not UTF-8.
        "string": (pa.string(), lambda value: str(value).encode(errors="replace")),
    }
    arrays = {}
    for index, (name, type) in enumerate(columns.items()):
        arrow_type, convert = types[type]
        arrays[name] = pa.array(
            [None if row[index] is None else convert(row[index]) for row in rows], arrow_type
        )
    return pa.table(arrays)

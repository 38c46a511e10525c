"""Finds the bars in JSON or JSON Lines, wherever an API nests them, stored by row or by column."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from onbar.core.errors import DataError
from onbar.market.reading.header import holds_numbers, prices_named
from onbar.market.reading.names import time_of, words_of
from onbar.market.reading.options import Options
from onbar.market.reading.table import Table, cell_text, choose, column_of, quoted

_SPACE = re.compile(r"[\s,]*")
_CONTAINERS = {"bars", "candles", "data", "result", "results", "values", "rows", "records", "items", "list"}
_CONTAINERS |= {"ohlc", "ohlcv", "klines", "prices", "historical", "history", "chart", "quotes", "series"}


def table_of_json(data: bytes, options: Options) -> Table:
    try:
        documents = list(_documents(data.decode()))
        top = documents[0] if len(documents) == 1 else documents
        found = list(_tables(top, "", "")) or list(_tables_with(set(options.column_names.values()), top, ""))
    except json.JSONDecodeError as error:
        raise DataError(
            f"the JSON is truncated or damaged at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except DataError:
        raise
    except (RecursionError, ValueError):
        raise DataError("the JSON is nested too deeply, or holds an enormous number") from None
    if not found:
        raise DataError(
            "found no bars in the JSON: they need a time and open, high, low and close values "
            "(which --column ROLE=NAME can name), "
            f"and it begins {data[:120].decode(errors='ignore').strip()}"
        )
    parts: dict[str, list[Table]] = {}
    for key, table in found:
        parts.setdefault(table.symbol or key, []).append(table)
    if len(parts) == 1:
        return _joined(next(iter(parts.values())))
    chosen = choose(list(parts), options.symbol)
    return replace(_joined(parts[chosen]), symbol=chosen)


def _documents(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_lost_keys)
    place = 0
    while (space := _SPACE.match(text, place)) and space.end() < len(text):
        document, place = decoder.raw_decode(text, space.end())
        yield document


def _without_lost_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        for key, value in pairs:
            if merged[key] != value:
                raise DataError(f"the JSON gives {quoted(key)} two different values in one object")
    return merged


def _tables(value: Any, key: str, symbol: str) -> Iterator[tuple[str, Table]]:
    """Each table, with the nearest key above it."""
    if isinstance(value, dict):
        flat = _flattened(value)
        symbol = _symbol_in(flat) or symbol
        table = _of_object(value, flat)
        children = list(value.items())
    elif isinstance(value, list):
        table = _of_list(value)
        children = [(key, child) for child in value]
    else:
        return
    if table is not None:
        # {"AAPL": [...]} names its symbol; {"bars": [...]} does not.
        is_symbol = key.isupper() and " " not in key and key.lower() not in _CONTAINERS
        yield key, replace(table, symbol=symbol or (key if is_symbol else ""))
        return
    for child_key, child in children:
        generic = key and child_key.lower() in _CONTAINERS
        yield from _tables(child, key if generic else child_key, symbol)


def _tables_with(names: set[str], value: Any, key: str) -> Iterator[tuple[str, Table]]:
    """Tables whose prices have no known names, found by the names that --column gives."""
    if not names or not isinstance(value, dict | list):
        return
    if isinstance(value, dict):
        lists = {name: child for name, child in value.items() if isinstance(child, list)}
        if names & lists.keys() and len(set(map(len, lists.values()))) == 1:
            yield key, _table(list(lists), list(lists.values()))
            return
    elif all(isinstance(item, dict) for item in value) and value and names & _flattened(value[0]).keys():
        yield key, _of_flat_records([_flattened(record) for record in value])
        return
    children = value.items() if isinstance(value, dict) else ((key, child) for child in value)
    for child_key, child in children:
        yield from _tables_with(names, child, child_key)


def _of_list(items: list[Any]) -> Table | None:
    filled = [item for item in items if item]
    if filled and all(isinstance(item, dict) for item in filled):
        return _of_records([item or {} for item in items])
    if not filled or not all(isinstance(item, list) for item in filled) or _is_nested(filled[0]):
        return None
    rows, first = [item or [] for item in items], [cell_text(cell) for cell in filled[0]]
    if prices_named(first) >= 3:
        return _of_rows(first, filled[1:])
    is_bar = len(first) >= 5 and any(holds_numbers([cell_text(cell) for cell in row]) for row in filled[:50])
    return _of_rows(None, rows) if is_bar else None


def _of_records(records: Sequence[dict[str, Any]]) -> Table | None:
    if not any(_is_bar(_flattened(record)) for record in records[:50]):
        return None
    return _of_flat_records([_flattened(record) for record in records])


def _of_flat_records(flat: list[dict[str, Any]]) -> Table:
    # A key may be spelled "Close" in some records and "close" in others; "t" and "T" side by side are two.
    keys = list(dict.fromkeys(key for record in flat for key in record))
    columns: dict[str, list[Any]] = {}
    for key in keys:
        values = [record.get(key) for record in flat]
        for name, earlier in columns.items():
            if words_of(name) == words_of(key) and not any(key in row and name in row for row in flat):
                columns[name] = [
                    old if new is None else new for old, new in zip(earlier, values, strict=True)
                ]
                break
        else:
            columns[key] = values
    return _table(list(columns), list(columns.values()))


def _of_object(value: dict[str, Any], flat: dict[str, Any]) -> Table | None:
    lists = {key: child for key, child in value.items() if isinstance(child, list)}
    # Names in one list and rows in another, as pandas' "split" has them.
    names = next((child for child in lists.values() if _names_prices(child)), None)
    rows = next((child for child in lists.values() if child and isinstance(child[0], list)), None)
    if names and rows and all(isinstance(row, list) for row in rows):
        return _indexed(_of_rows(names, rows), lists.get("index"))
    # A list for each column. Yahoo keeps the times one level above the prices.
    columns = _lists_within(value)
    if prices_named(list(columns)) >= 3 and any(map(time_of, columns)):
        length = max(map(len, columns.values()))
        for key, column in columns.items():
            if len(column) < length and (prices_named([key]) or time_of(key)):
                raise DataError(
                    f"the JSON's lists differ in length: {quoted(key)} has {len(column)} of {length}"
                )
        full = {key: column for key, column in columns.items() if len(column) == length}
        return _table(list(full), list(full.values()))
    objects = {key: child for key, child in value.items() if isinstance(child, dict)}
    if prices_named(list(objects)) >= 3:
        index = list(dict.fromkeys(key for child in objects.values() for key in child))
        return _indexed(
            _table(list(objects), [[child.get(key) for key in index] for child in objects.values()]), index
        )
    if objects and all(key[:1].isdigit() for key in objects):
        table = _of_records(list(objects.values()))
        return None if table is None else _indexed(table, list(objects))
    return (
        _of_records([value]) if _is_bar(flat) and not (lists or objects) and any(map(time_of, flat)) else None
    )


def _lists_within(value: dict[str, Any]) -> dict[str, list[Any]]:
    found = {key: child for key, child in value.items() if isinstance(child, list) and not _is_nested(child)}
    if not any(map(time_of, found)) or prices_named(list(found)) >= 3:
        return found
    pending = list(value.values())
    while pending:
        child = pending.pop()
        if isinstance(child, list) and len(child) == 1:
            pending += child
        elif isinstance(child, dict):
            pending += child.values()
            found = {k: v for k, v in child.items() if isinstance(v, list) and not _is_nested(v)} | found
    return found


def _of_rows(names: list[str] | None, rows: list[list[Any]]) -> Table:
    width = len(names or rows[0])
    for number, row in enumerate(rows, 1):
        if row and len(row) != width:
            raise DataError(f"row {number} has {len(row)} values where {width} are expected")
    return _table(names, list(zip_longest(*rows)) or [()] * width)


def _table(names: list[str] | None, columns: Sequence[Sequence[Any]]) -> Table:
    rows = np.arange(1, len(columns[0]) + 1, dtype=np.int64)
    return Table(names and [cell_text(name) for name in names], [column_of(c) for c in columns], rows)


def _indexed(table: Table, index: list[Any] | None) -> Table:
    if index is None or len(index) != len(table):
        return table
    return replace(table, names=[*(table.names or []), ""], columns=[*table.columns, column_of(index)])


def _joined(pages: list[Table]) -> Table:
    """An API's pages, saved one after another."""
    first = pages[0]
    if len(pages) == 1:
        return first
    if any(page.names != first.names or len(page.columns) != len(first.columns) for page in pages):
        raise DataError("the JSON holds several lists of bars with different fields; keep one of them")
    columns = zip(*(page.columns for page in pages), strict=True)
    joined = _table(first.names, [[cell for part in parts for cell in part.to_pylist()] for parts in columns])
    return replace(joined, symbol=first.symbol)


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """{"mid": {"o": 1}} gives {"mid o": 1}."""
    if not _is_nested(record.values()):
        return record
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{key} {inner}": child for inner, child in _flattened(value).items()})
        elif not isinstance(value, list):
            flat[key] = value
    return flat


def _symbol_in(flat: dict[str, Any]) -> str:
    """From the object itself or from its block of metadata."""
    for key, value in islice(flat.items(), 40):
        words = words_of(key)
        is_near = len(words) == 1 or words[:1] in (("meta",), ("metadata",))
        if isinstance(value, str) and is_near and words[-1] in ("symbol", "ticker", "instrument", "pair"):
            return cell_text(value)
    return ""


def _is_bar(flat: dict[str, Any]) -> bool:
    return len(flat) < 500 and prices_named(list(flat)) >= 3


def _names_prices(items: list[Any]) -> bool:
    return len(items) < 500 and all(isinstance(item, str) for item in items) and prices_named(items) >= 3


def _is_nested(values: Any) -> bool:
    return not {dict, list}.isdisjoint(map(type, values))

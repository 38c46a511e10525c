"""Keeps a market's closed bars in a Parquet file, so that only those outside it are fetched."""

import json
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq

from onbar.core.diagnostics import Notice
from onbar.market.bars import FIELDS, Bars
from onbar.market.columns import concatenated
from onbar.market.fetching.retrying import ProviderUnavailableError
from onbar.market.timeframe import format_time

Fetch = Callable[[int, int], Bars | None]
"""Gives the closed bars that open from one time to before another."""

# This many cached bars are fetched again beside new ones. A split changes them all.
_OVERLAP = 10


class Span(NamedTuple):
    bars: Bars
    start: int
    """From when they were asked for, which may be long before the first."""


class Fetched(NamedTuple):
    bars: Bars | None
    is_offline: bool = False


class _MismatchError(Exception):
    """New bars cannot be joined to the cached ones. Its arguments are the warnings to give."""


def cache_path(folder: str | Path | None, provider: str, symbol: str, timeframe: str) -> Path:
    root = folder or os.environ.get("ONBAR_CACHE") or platformdirs.user_cache_path("onbar", False) / "bars"
    return Path(root).expanduser() / provider / f"{quote(symbol, safe='')}.{timeframe}.parquet"


def fetch_cached(path: Path, fetch: Fetch, start: int, end: int) -> Fetched:
    """The bars may begin before `start` and go on after `end`."""
    kept = _read(path)
    warnings: list[Notice] = []
    span: Span | None = None
    try:
        # A file holds one unbroken span, and a gap that is longer than the request is not worth filling.
        if kept and max(start - int(kept.bars.close_time[-1]), kept.start - end) <= end - start:
            try:
                span = _extended(kept, fetch, start, end)
            except _MismatchError as mismatch:
                warnings += mismatch.args
        if span is None and (bars := fetch(start, end)) is not None:
            span = Span(bars, start)
    except ProviderUnavailableError as error:
        if kept is None or not ((kept.bars.time >= start) & (kept.bars.time < end)).any():
            raise
        message = (
            f"{error}. These bars are from the cache, and end at {format_time(kept.bars.close_time[-1])}"
        )
        return Fetched(kept.bars._with(warnings=(*warnings, Notice("provider_offline", message))), True)
    if span is None:
        return Fetched(None)
    if not (kept and not warnings and (span.start, len(span.bars)) == (kept.start, len(kept.bars))):
        try:
            _write(path, span)
        except OSError as error:
            message = f"the bars could not be kept in {path.parent} ({error.strerror}); set ONBAR_CACHE"
            warnings.append(Notice("cache_unwritable", message))
    return Fetched(span.bars._with(warnings=(*span.bars.warnings, *warnings)))


def _extended(kept: Span, fetch: Fetch, start: int, end: int) -> Span:
    bars, parts = kept.bars, [kept.bars]
    if end > bars.close_time[-1]:
        newer = fetch(int(bars[-_OVERLAP:].time[0]), end)
        if newer is None:
            raise _MismatchError
        _compare(bars, newer)
        parts.append(newer[int(np.searchsorted(newer.time, bars.time[-1], side="right")) :])
    if start < kept.start and (older := fetch(start, int(bars[:_OVERLAP].time[-1]) + 1)) is not None:
        _compare(bars, older)
        parts.insert(0, older[: int(np.searchsorted(older.time, bars.time[0]))])
    warnings = tuple(warning for part in parts for warning in part.warnings)
    return Span(concatenated(parts, parts[-1])._with(warnings=warnings), min(start, kept.start))


def _compare(kept: Bars, fresh: Bars) -> None:
    """Raises unless the two share some time, and have the same bars throughout it."""
    first, last = max(kept.time[0], fresh.time[0]), min(kept.time[-1], fresh.time[-1])
    if first > last:
        raise _MismatchError
    old, new = (
        bars[int(np.searchsorted(bars.time, first)) : int(np.searchsorted(bars.time, last, side="right"))]
        for bars in (kept, fresh)
    )
    if len(odd := np.setxor1d(old.time, new.time)):
        raise _revised(f"the bar at {format_time(odd[0])} was added or removed")
    for name in ("close", *FIELDS):
        was, now = getattr(old, name), getattr(new, name)
        # Yahoo sends single-precision prices, whose last digits vary between replies.
        if len(changed := np.flatnonzero(~np.isclose(was, now, rtol=1e-6, atol=0))):
            row = changed[0]
            raise _revised(
                f"the {name} at {format_time(old.time[row])} was {was[row]:.10g}, and is {now[row]:.10g}"
            )


def _revised(change: str) -> _MismatchError:
    message = f"the provider has revised its bars, as it does after a split: {change}"
    return _MismatchError(Notice("bars_revised", f"{message}. Old and new bars are not joined"))


def _read(path: Path) -> Span | None:
    try:
        with path.open("rb") as file:
            table = pq.ParquetFile(file, page_checksum_verification=True).read()
        about = json.loads(table.schema.metadata[b"onbar"])
        columns = {name: table[name].to_numpy() for name in table.column_names}
        start = int(about.pop("start"))
        return Span(Bars(**columns, **about), start) if len(table) else None
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        # A file that is missing or damaged is fetched again.
        return None


def _write(path: Path, span: Span) -> None:
    bars = span.bars
    columns = {name: getattr(bars, name) for name in ("time", "close_time", "trading_date", *FIELDS)}
    about = {
        "start": span.start,
        "timeframe": bars.timeframe,
        "symbol": bars.symbol,
        "tick_size": bars.tick_size,
    }
    table = pa.table(
        {name: values for name, values in columns.items() if values is not None},
        metadata={"onbar": json.dumps(about)},
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    # Another process may be reading or writing the same file.
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("wb") as file:
            pq.write_table(table, file, write_page_checksum=True)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()

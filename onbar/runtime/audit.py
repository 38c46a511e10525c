"""Holds an engine's rows to its manifest, to the limits, and to the bars that it was sent."""

import binascii
from base64 import b64decode
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from types import NoneType
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json

from onbar.core.constants import FAILURE_WINDOW_BARS, MOST_ACTIVE_ITEMS, MOST_FAILED_BARS
from onbar.core.limits import Limits
from onbar.core.manifest import Manifest, PayloadField
from onbar.core.output_kinds import OUTPUT_KINDS, REMOVABLE_KINDS, SERIES_KINDS
from onbar.market import Bars
from onbar.market.bars import EARLIEST, LATEST, Values
from onbar.runtime.drawing_rows import ROW_LAYOUTS, RowLayout, cell_texts
from onbar.runtime.per_bar import Codes
from onbar.runtime.replies import Page, SliceReply, columns_of, violation

_BAR_OF = columns_of("events", "bar")
_TYPES: dict[str, set[type]] = {
    "number": {float, int},
    "integer": {int},
    "string": {str},
    "boolean": {bool},
    "time": {int},
}
# Whole numbers lie strictly between these.
_BOUNDS = {"number": (-1e21, 1e21), "integer": (-(2**53), 2**53), "time": (EARLIEST - 1, LATEST)}


def read_data(text: str) -> Any:
    """JSON of the definition's own making."""
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError:
        raise violation("its data is not JSON") from None
    # The parser reads 1e999 as infinity, which no later JSON could hold.
    if ("e" in text or "E" in text or len(text) > 308) and to_json(value, inf_nan_mode="null") != to_json(
        value
    ):
        raise violation("its data holds a number that is not finite")
    return value


def read_codes(text: str) -> Codes:
    try:
        return np.frombuffer(b64decode(text, validate=True), dtype=np.uint16)
    except (binascii.Error, ValueError):
        raise violation("its colors are not base64 of codes") from None


def _fits(field: PayloadField, column: Sequence[Any]) -> bool:
    types = set(map(type, column))
    if not (types - {NoneType} if field.nullable else types) <= _TYPES[field.type]:
        return False
    if int not in types:
        return True
    whole = column if len(types) == 1 else [value for value in column if type(value) is int]
    below, above = _BOUNDS[field.type]
    return bool(below < min(whole) and max(whole) < above)


def _by_number(numbers: Sequence[int], payloads: Sequence[Any]) -> Iterable[tuple[int, Sequence[Any]]]:
    if numbers.count(numbers[0]) == len(numbers):
        return [(numbers[0], payloads)]
    groups = defaultdict(list)
    for number, payload in zip(numbers, payloads, strict=True):
        groups[number].append(payload)
    return groups.items()


class Audit:
    """Checks one engine's rows over a whole run. Any breach raises a WorkerError of kind "crash"."""

    def __init__(self, manifest: Manifest, limits: Limits) -> None:
        self._limits = limits
        self._payloads = [list(event.payload.values()) for event in manifest.events.values()]
        outputs = list(manifest.outputs.values())
        self._kinds = {number: output.kind for number, output in enumerate(outputs)}
        self._series_count = sum(output.kind in SERIES_KINDS for output in outputs)
        self.column_count = sum(len(OUTPUT_KINDS[output.kind].columns) for output in outputs)
        """Of all the numbers that its outputs have for one bar."""
        self._reasons = {
            number: {output.mode, "manual", "evicted"} - {"extend"} for number, output in enumerate(outputs)
        }
        # By output, each active serial with the bar that last drew it.
        self._active: dict[int, dict[int, int]] = {n: {} for n, each in enumerate(outputs) if each.mode}
        self._next_serial = dict.fromkeys(self._active, 0)
        self._latest: dict[str, int] = {}
        self._last_row = -1
        self._failed_bars: deque[int] = deque(maxlen=MOST_FAILED_BARS)

    def check_page(self, page: Page, first: int, bars: Bars) -> None:
        """`bars` are those of the slice, and `first` is the index of the first."""
        for name in page.model_fields_set:
            if rows := getattr(page, name):
                self._check_indexes(name, list(map(_BAR_OF, rows)), first, first + len(bars))
        if page.events:
            self._check_events(page, first, bars)
        if page.puts or page.ends:
            self._check_items(page)
        limits = self._limits
        if page.colors:
            self._check_colors(page, first)
        for _, number, key in page.removals:
            if self._kinds.get(number) not in REMOVABLE_KINDS or len(key) > limits.key_chars:
                raise violation("it removed what cannot be removed, or by a key that is too long")
        for layout in ROW_LAYOUTS:
            if rows := page.drawing_rows(layout):
                self._check_drawings(layout, rows)
        if any(len(message) > limits.log_chars for _, message in page.logs):
            raise violation("a line that it logged is too long")
        for bar, problem in page.failures:
            is_new = not self._failed_bars or bar != self._failed_bars[-1]
            if problem.kind != "script" or (is_new and self._fails_too_often()):
                raise violation("it went on after it should have stopped")
            if is_new:
                self._failed_bars.append(bar)

    def _fails_too_often(self) -> bool:
        failed = self._failed_bars
        return len(failed) == MOST_FAILED_BARS and failed[-1] - failed[0] < FAILURE_WINDOW_BARS

    def active_counts(self) -> dict[int, int]:
        """How many items are active, by output number."""
        return {number: len(active) for number, active in self._active.items()}

    def check_slice(self, reply: SliceReply, first: int, bars: Bars) -> list[Values]:
        """Checks the reply that follows a slice's last page, and returns the series, then other columns."""
        is_short = reply.processed < len(bars) or reply.halt is not None
        has_cause = reply.halt is not None or self._fails_too_often()
        if (
            reply.processed > len(bars)
            or (is_short and not reply.is_stopped)
            or reply.is_stopped != has_cause
        ):
            raise violation(f"it claims {reply.processed} of the {len(bars)} bars that it was sent")
        if self._last_row >= first + reply.processed:
            raise violation("it sent a row of a bar that it did not process")
        texts, declared = (
            reply.series + reply.columns,
            (len(self._payloads), self._series_count, self.column_count),
        )
        if (len(reply.suppressed), len(reply.series), len(texts)) != declared:
            raise violation("it reports other events or series than those declared")
        try:
            series = [np.frombuffer(b64decode(text, validate=True), dtype=np.float64) for text in texts]
        except (binascii.Error, ValueError):
            raise violation("a series is not base64 of numbers") from None
        if any(len(values) != reply.processed or np.isinf(values).any() for values in series):
            raise violation("a series has the wrong length, or is not finite")
        return series

    def _check_indexes(self, table: str, indexes: list[int], first: int, stop: int) -> None:
        ordered = sorted(indexes)
        if ordered[0] < first or ordered[-1] >= stop:
            raise violation(f"its {table} name a bar that it was not sent")
        # A record that was replaced keeps its place.
        if table != "records" and (ordered != indexes or ordered[0] < self._latest.get(table, 0)):
            raise violation(f"its {table} are out of order")
        self._latest[table] = ordered[-1]
        self._last_row = max(self._last_row, ordered[-1])

    def _check_colors(self, page: Page, first: int) -> None:
        for last, number, colors, text in page.colors:
            if number not in self._kinds or not OUTPUT_KINDS[self._kinds[number]].is_per_bar:
                raise violation("it colored the bars of an output that has none")
            codes = read_codes(text)
            if len(codes) != last - first + 1 or codes.max() > len(colors):
                raise violation("its colors have the wrong length, or are not in their palette")

    def _check_drawings(self, layout: RowLayout, rows: list[tuple[Any, ...]]) -> None:
        kind = layout.kind.name
        longest = [(at, column.longest(self._limits)) for at, column in layout.texts]
        for _, number, *values in rows:
            if self._kinds.get(number) != kind or any(len(values[at] or "") > most for at, most in longest):
                raise violation(f"a {kind} that it drew is not declared, or is too large")
            for at, column in layout.cells:
                if max(map(len, cell_texts(values[at])), default=0) > column.longest(self._limits):
                    raise violation(f"a cell of a {kind} is too long")

    def _check_events(self, page: Page, first: int, bars: Bars) -> None:
        limits = self._limits
        indexes, numbers, labels, subtitles, _, starts, payloads = zip(*page.events, strict=True)
        for number, rows in _by_number(numbers, payloads):
            self._check_payloads(number, rows)
        if any(len(label) > limits.label_chars or not label.strip(" \t\r\n") for label in set(labels)):
            raise violation("a label is blank or too long")
        if max(map(len, filter(None, subtitles)), default=0) > limits.subtitle_chars:
            raise violation("a subtitle is too long")
        # As a float, a missing start is NaN, which is after nothing. Every time is exact as one.
        if (
            starts.count(None) < len(starts)
            and (np.array(starts, dtype=np.float64) > bars.time[np.array(indexes) - first]).any()
        ):
            raise violation("an event starts after its bar")

    def _check_payloads(self, number: int, rows: Sequence[list[Any]]) -> None:
        if number >= len(self._payloads) or set(map(len, rows)) != {len(self._payloads[number])}:
            raise violation("it emitted an event, or a payload, that is not declared")
        lengths = []
        for field, column in zip(self._payloads[number], zip(*rows, strict=True), strict=True):
            if not _fits(field, column):
                raise violation("a payload does not match its declaration")
            if field.type == "string":
                lengths.append([len(text or "") for text in column])
        if lengths and max(map(sum, zip(*lengths, strict=True))) > self._limits.payload_bytes:
            raise violation("a payload is too large")

    def _check_items(self, page: Page) -> None:
        limits, kinds, next_serial = self._limits, self._kinds, self._next_serial
        for bar, number, serial, key, top, bottom, label, _, _, data in page.puts:
            if kinds.get(number) != ("hline" if bottom is None else "range") or (
                bottom is not None and top < bottom
            ):
                raise violation("it drew an hline or range that is not declared, or is upside down")
            active = self._active[number]
            if serial == next_serial[number]:
                next_serial[number] = serial + 1
            elif serial not in active:
                raise violation("it updated an item that is not active")
            active[serial] = bar
            if (key and len(key) > limits.key_chars) or (label and len(label) > limits.label_chars):
                raise violation("an item's key or label is too long")
            if data is not None and len(data) > limits.payload_bytes:
                raise violation("an item's data is too large")
        for bar, number, serial, reason in page.ends:
            if self._active.get(number, {}).pop(serial, bar + 1) > bar or reason not in self._reasons[number]:
                raise violation("it ended an item that is not active, or for a reason that does not apply")
        if any(len(active) > MOST_ACTIVE_ITEMS for active in self._active.values()):
            raise violation("it has too many active items")

"""Holds an engine's rows to its manifest, to the limits, and to the bars that it was sent."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import ge, gt
from types import NoneType
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json

from onbar.core.constants import FAILURE_WINDOW_BARS, MOST_ACTIVE_ITEMS, MOST_FAILED_BARS, SLICE_BARS
from onbar.core.limits import Limits
from onbar.core.manifest import Manifest, PayloadField
from onbar.core.output_kinds import OUTPUT_KINDS, REMOVABLE_KINDS
from onbar.market import Bars
from onbar.market.bars import EARLIEST, LATEST
from onbar.runtime.drawing_rows import ROW_LAYOUTS, RowLayout, cell_texts
from onbar.runtime.per_bar import SliceNumbers
from onbar.runtime.replies import Page, SliceReply, columns_of, violation

_BAR_OF, _NUMBER_OF, _VALUES_OF = (columns_of("events", name) for name in ("bar", "number", "values"))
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


def _fits(field: PayloadField, column: Sequence[Any]) -> bool:
    types = set(map(type, column))
    if not (types - {NoneType} if field.nullable else types) <= _TYPES[field.type]:
        return False
    if int not in types:
        return True
    whole = column if len(types) == 1 else [value for value in column if type(value) is int]
    below, above = _BOUNDS[field.type]
    return bool(below < min(whole) and max(whole) < above)


def _by_number(rows: Sequence[tuple[Any, ...]]) -> Iterable[tuple[int, Sequence[tuple[Any, ...]]]]:
    """The rows of each event or output."""
    numbers = list(map(_NUMBER_OF, rows))
    if len(set(numbers)) == 1:
        return [(numbers[0], rows)]
    groups = defaultdict(list)
    for number, row in zip(numbers, rows, strict=True):
        groups[number].append(row)
    return groups.items()


def _longest(texts: Iterable[str | None]) -> int:
    return max(map(len, filter(None, texts)), default=0)


class Audit:
    """Checks one engine's rows over a whole run. Any breach raises a WorkerError of kind "crash"."""

    def __init__(self, manifest: Manifest, limits: Limits) -> None:
        self._limits = limits
        self._payloads = [list(event.payload.values()) for event in manifest.events.values()]
        outputs = list(manifest.outputs.values())
        self._kinds = {number: output.kind for number, output in enumerate(outputs)}
        kinds = [OUTPUT_KINDS[output.kind] for output in outputs]
        self._column_count = sum(len(kind.columns) for kind in kinds)
        self.most_data_bytes = SLICE_BARS * (8 * self._column_count + 2 * sum(k.is_per_bar for k in kinds))
        self._palette_sizes: dict[int, int] = {}
        """By output number, for the colors of this slice, whose codes come with its reply."""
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
            self._check_palettes(page)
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

    def check_slice(self, reply: SliceReply, data: bytes, first: int, bars: Bars) -> SliceNumbers:
        """Checks the reply that follows a slice's last page."""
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
        if len(reply.suppressed) != len(self._payloads):
            raise violation("it reports other events than those declared")
        return self._read_numbers(data, reply.processed)

    def _read_numbers(self, data: bytes, count: int) -> SliceNumbers:
        sizes, self._palette_sizes = self._palette_sizes, {}
        doubles = self._column_count * count
        if len(data) != 8 * doubles + 2 * len(sizes) * count or (sizes and not count):
            raise violation("its series or colors have the wrong length, or are not those declared")
        if not (self._column_count or sizes):
            return SliceNumbers([], {})
        columns = np.frombuffer(data, "<f8", doubles).reshape(self._column_count, count)
        codes = np.frombuffer(data, "<u2", offset=8 * doubles).reshape(len(sizes), count)
        if np.isinf(columns).any():
            raise violation("a series is not finite")
        if sizes and (codes.max(axis=1) > list(sizes.values())).any():
            raise violation("its colors are not in their palette")
        return SliceNumbers(list(columns), dict(zip(sizes, codes, strict=True)))

    def _check_indexes(self, table: str, indexes: list[int], first: int, stop: int) -> None:
        ordered = sorted(indexes)
        if ordered[0] < first or ordered[-1] >= stop:
            raise violation(f"its {table} name a bar that it was not sent")
        # A record that was replaced keeps its place.
        if table != "records" and (ordered != indexes or ordered[0] < self._latest.get(table, 0)):
            raise violation(f"its {table} are out of order")
        self._latest[table] = ordered[-1]
        self._last_row = max(self._last_row, ordered[-1])

    def _check_palettes(self, page: Page) -> None:
        for _, number, colors in page.colors:
            if number not in self._kinds or not OUTPUT_KINDS[self._kinds[number]].is_per_bar:
                raise violation("it colored the bars of an output that has none")
            if number in self._palette_sizes:
                raise violation("it colored the same bars twice")
            self._palette_sizes[number] = len(colors)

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
        indexes, _, labels, subtitles, _, starts, _ = zip(*page.events, strict=True)
        for number, rows in _by_number(page.events):
            self._check_payloads(number, list(map(_VALUES_OF, rows)))
        if any(len(label) > limits.label_chars or not label.strip(" \t\r\n") for label in set(labels)):
            raise violation("a label is blank or too long")
        if _longest(subtitles) > limits.subtitle_chars:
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
        for number, rows in _by_number(page.puts):
            self._check_puts(number, rows)
        for number, rows in _by_number(page.ends):
            bars, _, serials, reasons = zip(*rows, strict=True)
            drawn_on = map(self._active.get(number, {}).pop, serials, repeat(np.inf))
            if any(map(gt, drawn_on, bars)) or not self._reasons[number].issuperset(reasons):
                raise violation("it ended an item that is not active, or for a reason that does not apply")
        if any(len(active) > MOST_ACTIVE_ITEMS for active in self._active.values()):
            raise violation("it has too many active items")

    def _check_puts(self, number: int, rows: Sequence[tuple[Any, ...]]) -> None:
        limits, kind = self._limits, self._kinds.get(number)
        bars, _, serials, keys, tops, bottoms, labels, _, _, data = zip(*rows, strict=True)
        is_hline = kind == "hline" and set(bottoms) == {None}
        if not (is_hline or (kind == "range" and None not in bottoms and all(map(ge, tops, bottoms)))):
            raise violation("it drew an hline or range that is not declared, or is upside down")
        active = self._active[number]
        first_new = following = self._next_serial[number]
        for serial in serials:
            if serial == following:
                following += 1
            elif serial not in active and not first_new <= serial < following:
                raise violation("it updated an item that is not active")
        self._next_serial[number] = following
        active.update(zip(serials, bars, strict=True))
        if _longest(keys) > limits.key_chars or _longest(labels) > limits.label_chars:
            raise violation("an item's key or label is too long")
        if _longest(data) > limits.payload_bytes:
            raise violation("an item's data is too large")

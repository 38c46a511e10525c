"""Turns a definition's checked rows into the contents of a result, within the limits on one."""

import itertools
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from onbar.core.manifest import Manifest
from onbar.core.memory import Charge, text_bytes
from onbar.market.bars import EARLIEST
from onbar.runtime.audit import read_data
from onbar.runtime.contents import Contents, Where
from onbar.runtime.drawing_rows import LATEST_LAYOUTS, RECORD_LAYOUT, SHAPE_LAYOUTS, cell_texts
from onbar.runtime.engine import Engine, FailedError
from onbar.runtime.event_rows import ROW_BYTES, VALUE_BYTES, event_bytes
from onbar.runtime.items import Level, key_of
from onbar.runtime.replies import EndRow, EventRow, Page, PutRow, columns_of, violation
from onbar.runtime.result import Log
from onbar.runtime.slices import Outcome, Slice

_MOST_FAILURES = 200
"""How many places one result lists. A long run can fail rarely, and in another way each time."""
_CELL_BYTES = 128
_FAILURE_BYTES = 800
_MOST_PLACES_HELD = 10_000
_COMMON_TABLES = {"events", "puts", "ends"}
_BAR_OF = columns_of("puts", "bar")
_ITEM_OF = columns_of("puts", "number", "serial")
_TEXTS_OF = columns_of("puts", "key", "label", "data")


def _data_bytes(text: str | None) -> int:
    """Parsed, a list or an object takes many times the room of its JSON."""
    if text is None:
        return 0
    return text_bytes(text) + 64 * (text.count("[") + text.count("{")) + VALUE_BYTES * text.count(",")


def _times_of(rows: Sequence[tuple[Any, ...]], piece: Slice) -> list[int]:
    """Of the rows' bars. Most slices have far fewer rows than bars."""
    times: list[int] = piece.bars.time[np.fromiter(map(_BAR_OF, rows), int, len(rows)) - piece.first].tolist()
    return times


class Recorder:
    def __init__(self, engine: Engine, manifest: Manifest, logs: list[Log], *, events_only: bool) -> None:
        """With `events_only`, nothing drawn is kept and the number of events has no cap."""
        self.contents = Contents(manifest, engine.budget)
        self.contents.logs = list(logs)
        self.warmup_emits = dict.fromkeys(manifest.events, 0)
        self._engine = engine
        self._manifest = manifest
        self._events_only = events_only
        self._event_ids = list(manifest.events)
        self._outputs = list(manifest.outputs.values())
        self._active: list[dict[int, Level]] = [{} for _ in self._outputs]
        self._carried: dict[tuple[int, object], int] = {}
        """The sizes of the active items that belong to earlier results."""
        self._carried_bytes = 0
        self._carried_charge = Charge(engine.budget, "active hlines and ranges")
        self._most_bytes = engine.budget.room("result_mb")
        self._last_failed: dict[Where, int] = {}
        self._logged = len(logs)
        self._slice_first = -1
        self._places_held = 0
        self._unkeyed = itertools.count()
        """Names the drawings that have no key."""
        self._has_earlier_results = False

    def cut(self) -> Contents:
        contents, self.contents = self.contents, Contents(self._manifest, self._engine.budget)
        for charge in (contents.row_charge, contents.series_charge, contents.text_charge):
            charge.release()
        for number, (items, active) in enumerate(zip(contents.items, self._active, strict=True)):
            for serial in filter(active.__contains__, items):
                size = contents.replaceable_bytes.get((number, serial), ROW_BYTES)
                self._carried[number, serial] = size
                self._carried_bytes += size
        self._last_failed.clear()
        self._has_earlier_results |= contents.bars > 0
        return contents

    def reserve_series(self, bar_count: int) -> None:
        if not self._events_only:
            self.contents.per_bar.reserve(bar_count)

    def _take_over(self, number: int, serial: int) -> int:
        """Gives the size of an item of an earlier result, which this one changes."""
        size = self._carried.pop((number, serial), 0)
        self._carried_bytes -= size
        return size

    def take(self, page: Page, piece: Slice) -> None:
        if piece.begins_result and piece.first != self._slice_first:
            self._logged = 0
        self._slice_first = piece.first
        if not page.model_fields_set:
            return
        # As rows, items take about three times what they count for.
        self._carried_charge.set(3 * self._carried_bytes)
        self._take_failures(page, piece)
        if page.logs and piece.result_from is None:
            self._take_logs(page, piece)
        if piece.is_warmup:
            for number in map(columns_of("events", "number"), page.events):
                self.warmup_emits[self._event_ids[number]] += 1
        elif page.events:
            self._take_events(page.events, piece)
        if not self._events_only:
            if piece.result_from is not None:
                page = self._still_active(page)
            if page.puts:
                self._take_puts(page.puts, piece)
            if page.ends:
                self._take_ends(page.ends, piece)
            if not page.model_fields_set <= _COMMON_TABLES:
                self._take_drawings(page, piece)
            self._take_removals(page, piece)
            for _, number, colors in page.colors if piece.result_from is None else ():
                self.contents.per_bar.add_palette(number, colors)
        self.contents.row_charge.set(self.contents.bytes)

    def finish(self, outcome: Outcome) -> None:
        contents, reply, failure = self.contents, outcome.reply, outcome.failure
        if reply is None and failure and failure.kind == "limit" and failure.bar_index is not None:
            # A cap that only the host could see ends the run in the middle of a page.
            outcome.processed = failure.bar_index - outcome.piece.first + 1
            contents.drop_after(failure.bar_index)
        if outcome.piece.result_from is not None:
            return
        contents.bars += outcome.processed
        contents.warmup_bars += outcome.processed * outcome.piece.is_warmup
        if not self._events_only:
            span = slice(contents.bars - outcome.processed, contents.bars)
            contents.per_bar.write(span, outcome.numbers)
        if reply:
            contents.logs_dropped += reply.logs_dropped
            for id, count in zip(contents.suppressed, reply.suppressed, strict=True):
                contents.suppressed[id] += 0 if outcome.piece.is_warmup else count

    def _take_failures(self, page: Page, piece: Slice) -> None:
        failures = self.contents.failures
        if not failures:
            self._last_failed.clear()
        for index, problem in page.failures:
            failure = self._engine.failure("script", problem.text, problem.place)
            # Without a place of their own, different faults would all be taken for the first.
            place = failure.path, failure.line, failure.column, "" if problem.place else problem.message
            if place not in failures:
                if len(failures) == _MOST_FAILURES:
                    continue
                self.contents.text_charge.add(_FAILURE_BYTES + 2 * text_bytes(failure.message))
                failures[place] = piece.stamp(failure, index)
            elif self._last_failed[place] != index:
                failures[place].count += 1
            self._last_failed[place] = index

    def _take_logs(self, page: Page, piece: Slice) -> None:
        self._logged += len(page.logs)
        if self._logged > self._engine.limits.log_lines:
            raise violation("it logged too many lines")
        self.contents.text_charge.add(sum(ROW_BYTES + text_bytes(message) for _, message in page.logs))
        self.contents.logs += [
            Log(index, piece.times[index - piece.first], message) for index, message in page.logs
        ]

    def _take_events(self, rows: list[EventRow], piece: Slice) -> None:
        """Keeps those that come before the first to pass a limit."""
        contents = self.contents
        room = self._most_bytes - contents.bytes
        allowed = len(rows) if self._events_only else self._engine.limits.events - len(contents.events)
        kept = rows[:allowed]
        if (size := event_bytes(kept)) > room:
            kept = kept[: bisect_right(range(len(kept)), room, key=lambda at: event_bytes(rows[: at + 1]))]
            size = event_bytes(kept)
        contents.bytes += size
        contents.first = piece.first - contents.bars
        contents.events.add(kept)
        if len(kept) < len(rows):
            index, number, *_ = rows[len(kept)]
            limit = "events" if len(kept) == allowed else "result_mb"
            raise self._too_much(limit, piece, index, self._event_ids[number])

    def _still_active(self, page: Page) -> Page:
        """Forgets the items that end before the result's bars, so that they count toward no limit."""
        ended = {(number, serial) for _, number, serial, _ in page.ends}
        for number, serial in ended:
            if self._active[number].pop(serial, None):
                self.contents.remove(number, serial)
        puts = [row for row in page.puts if _ITEM_OF(row) not in ended]
        return page.model_copy(update={"puts": puts, "ends": []})

    def _take_puts(self, rows: list[PutRow], piece: Slice) -> None:
        contents, active, times = self.contents, self._active, _times_of(rows, piece)
        count, size = contents.item_count + len(rows), contents.bytes + ROW_BYTES * len(rows)
        fits = count <= self._engine.limits.items and size <= self._most_bytes
        # Rows with no key are new items, and with no text they are of one size, so they are counted at once.
        if fits and not contents.serials and set(map(_TEXTS_OF, rows)) == {(None, None, None)}:
            contents.item_count, contents.bytes, kept = count, size, contents.items
            for row, (number, serial), time in zip(rows, map(_ITEM_OF, rows), times, strict=True):
                kept[number][serial] = active[number][serial] = row, time, time, None, None, None
            return
        for row, time in zip(rows, times, strict=True):
            index, number, serial, key, _, _, label, _, _, data = row
            _, _, created_at, *_ = active[number].get(serial) or (None, None, time)
            level = row, time, created_at, None if data is None else read_data(data), None, None
            size = ROW_BYTES + text_bytes(key or "") + text_bytes(label or "") + _data_bytes(data)
            self._keep(number, serial, level, size, piece, index)
            active[number][serial] = level
            if self._carried:
                self._take_over(number, serial)

    def _take_ends(self, rows: list[EndRow], piece: Slice) -> None:
        kept, active = self.contents.items, self._active
        for (index, number, serial, reason), time in zip(rows, _times_of(rows, piece), strict=True):
            row, drawn_at, created_at, data, _, _ = active[number].pop(serial)
            level = row, drawn_at, created_at, data, time, reason
            if serial in kept[number]:
                kept[number][serial] = level
            else:
                # An earlier result has it too, and stays as it was.
                self._keep(number, serial, level, self._take_over(number, serial), piece, index)

    def _take_drawings(self, page: Page, piece: Slice) -> None:
        """Of those drawn before the result's bars, only the ones that reach into them are kept."""
        first, times = piece.first, piece.times
        since = EARLIEST if piece.result_from is None else piece.result_from
        for layout in SHAPE_LAYOUTS:
            for index, number, *values in page.drawing_rows(layout):
                key = None if layout.key_at is None else values[layout.key_at]
                if key is not None:
                    # A shape that moves goes last, so that its place does not depend on bars before a window.
                    self.contents.remove(number, key)
                if layout.fill_times(values, times[index - first]) >= since:
                    size = ROW_BYTES * max(len(layout.times), 1)
                    size += sum(text_bytes(values[at] or "") for at, _ in layout.texts)
                    name = next(self._unkeyed) if key is None else key
                    self._keep(number, name, values, size, piece, index)
        for layout in LATEST_LAYOUTS:
            for index, number, *values in page.drawing_rows(layout):
                cells = [text for at, _ in layout.cells for text in cell_texts(values[at])]
                size = ROW_BYTES + sum(_CELL_BYTES + text_bytes(text) for text in cells)
                self._keep(number, "latest", (times[index - first], values), size, piece, index)
        for index, number, key, start, data in page.drawing_rows(RECORD_LAYOUT):
            time = times[index - first]
            start = time if start is None else start
            if time < since and start < since:
                if key is not None:
                    self._hold_place(number, key)
                continue
            record = {"key": key, "time": time, "start": start, "data": read_data(data)}
            size = ROW_BYTES + text_bytes(key or "") + _data_bytes(data)
            self._keep(number, next(self._unkeyed) if key is None else key, record, size, piece, index)

    def _take_removals(self, page: Page, piece: Slice) -> None:
        contents = self.contents
        for index, number, key in page.removals:
            contents.remove(number, contents.serial_of(number, key) if self._outputs[number].mode else key)
            if self._has_earlier_results and key not in contents.removed[number]:
                contents.bytes += ROW_BYTES + text_bytes(key)
                if contents.bytes > self._most_bytes:
                    raise self._too_much("result_mb", piece, index, number)
                contents.removed[number][key] = None

    def _hold_place(self, number: int, key: str) -> None:
        """A record that is replaced keeps its place, which decides what is painted over what."""
        self.contents.discard(number, key)
        if key not in self.contents.items[number] and self._places_held < _MOST_PLACES_HELD:
            self._places_held += 1
            self.contents.items[number][key] = None

    def _keep(self, number: int, name: object, item: Any, size: int, piece: Slice, index: int) -> None:
        """Adds an item to the result, or replaces the one of that name."""
        contents, limits = self.contents, self._engine.limits
        items = contents.items[number]
        if items.get(name) is not None:
            contents.bytes -= contents.replaceable_bytes.pop((number, name), ROW_BYTES)
        else:
            contents.item_count += 1
        contents.bytes += size
        if size != ROW_BYTES and (self._outputs[number].mode or type(name) is str):
            contents.replaceable_bytes[number, name] = size
        if contents.item_count > limits.items or contents.bytes > self._most_bytes:
            raise self._too_much(
                "items" if contents.item_count > limits.items else "result_mb", piece, index, number
            )
        items[name] = item
        if number in contents.serials and isinstance(name, int):
            contents.serials[number][key_of(item)] = name

    def _too_much(self, limit: str, piece: Slice, index: int, source: str | int) -> FailedError:
        """`source` is an event's id, or an output's number."""
        declaration = self._manifest.events[source] if isinstance(source, str) else self._outputs[source]
        allowed = getattr(self._engine.limits, limit)
        what = f"{allowed:,} MB of events and items" if limit == "result_mb" else f"{allowed:,} {limit}"
        message = (
            f'with "{declaration.id}", the result would hold more than {what} (Limits.{limit}); '
            "emit or draw less often, as with oncePer or a key, or run on fewer bars"
        )
        return FailedError(piece.stamp(self._engine.failure("limit", message, declaration.site), index))

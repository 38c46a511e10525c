"""Turns a definition's checked rows into the contents of a result, within the limits on one."""

import itertools

from onbar.core.manifest import Manifest
from onbar.core.memory import Charge, text_bytes
from onbar.market.bars import EARLIEST
from onbar.market.trading_dates import date_at
from onbar.runtime.audit import read_codes, read_data
from onbar.runtime.contents import ROW_BYTES, Contents, Item, Where
from onbar.runtime.drawing_rows import LATEST_LAYOUTS, RECORD_LAYOUT, SHAPE_LAYOUTS, cell_texts
from onbar.runtime.engine import Engine, FailedError
from onbar.runtime.pipeline import Outcome, Slice
from onbar.runtime.replies import Page, columns_of, violation
from onbar.runtime.result import Event, Log

_MOST_FAILURES = 200
"""How many places one result lists. A long run can fail rarely, and in another way each time."""
_VALUE_BYTES = 32
"""What each value of a row counts for, besides its text."""
_CELL_BYTES = 128
_FAILURE_BYTES = 800
_MOST_PLACES_HELD = 10_000


def _data_bytes(text: str | None) -> int:
    """Parsed, a list or an object takes many times the room of its JSON."""
    if text is None:
        return 0
    return text_bytes(text) + 64 * (text.count("[") + text.count("{")) + _VALUE_BYTES * text.count(",")


class Recorder:
    def __init__(self, engine: Engine, manifest: Manifest, logs: list[Log], *, events_only: bool) -> None:
        """With `events_only`, nothing drawn is kept and the number of events has no cap."""
        self.contents = Contents(manifest, engine.budget)
        self.contents.logs = list(logs)
        self.warmup_emits = dict.fromkeys(manifest.events, 0)
        self._engine = engine
        self._manifest = manifest
        self._events_only = events_only
        self._events = [(each.id, each.intent, list(each.payload)) for each in manifest.events.values()]
        self._outputs = list(manifest.outputs.values())
        self._active: list[dict[int, Item]] = [{} for _ in self._outputs]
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
        # As objects, items take about three times what they count for.
        self._carried_charge.set(3 * self._carried_bytes)
        times = piece.bars.time.tolist()
        self._take_failures(page, piece)
        if piece.result_from is None:
            self._take_logs(page, piece, times)
        if piece.is_warmup:
            for number in map(columns_of("events", "number"), page.events):
                id, _, _ = self._events[number]
                self.warmup_emits[id] += 1
        elif page.events:
            self._take_events(page, piece, times)
        if not self._events_only:
            if piece.result_from is not None:
                page = self._still_active(page)
            self._take_items(page, piece, times)
            self._take_drawings(page, piece, times)
            self._take_removals(page, piece)
            for _, number, colors, codes in page.colors if piece.result_from is None else ():
                id, start = self._outputs[number].id, self.contents.bars
                self.contents.per_bar.write_colors(id, start, colors, read_codes(codes))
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
            contents.per_bar.write_numbers(span, outcome.series if reply else None)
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

    def _take_logs(self, page: Page, piece: Slice, times: list[int]) -> None:
        self._logged += len(page.logs)
        if self._logged > self._engine.limits.log_lines:
            raise violation("it logged too many lines")
        self.contents.text_charge.add(sum(ROW_BYTES + text_bytes(message) for _, message in page.logs))
        self.contents.logs += [
            Log(index, times[index - piece.first], message) for index, message in page.logs
        ]

    def _take_events(self, page: Page, piece: Slice, times: list[int]) -> None:
        contents, limits, first = self.contents, self._engine.limits, piece.first
        close_time, close = piece.bars.close_time.item, piece.bars.close.item
        events, emits, most_bytes = contents.events, contents.emits, self._most_bytes
        most = float("inf") if self._events_only else limits.events
        is_daily = piece.bars.trading_date is not None
        for index, number, label, subtitle, price, start, values in page.events:
            id, intent, names = self._events[number]
            size = ROW_BYTES + text_bytes(label) + (text_bytes(subtitle) if subtitle else 0)
            for value in values:
                size += text_bytes(value) + _VALUE_BYTES if type(value) is str else _VALUE_BYTES
            contents.bytes += size
            if len(events) >= most or contents.bytes > most_bytes:
                raise self._too_much("events" if len(events) >= most else "result_mb", piece, index, id)
            at = index - first
            time = times[at]
            start = time if start is None else start
            price = close(at) if price is None else price
            payload = dict(zip(names, values, strict=True))
            events.append(
                Event(id, intent, label, subtitle, index, time, start, close_time(at), price, payload)
            )
            if is_daily:
                events[-1].trading_date = date_at(piece.bars, time)
            emits[id] += 1

    def _still_active(self, page: Page) -> Page:
        """Forgets the items that end before the result's bars, so that they count toward no limit."""
        ended = {(number, serial) for _, number, serial, _ in page.ends}
        for number, serial in ended:
            if self._active[number].pop(serial, None):
                self.contents.remove(number, serial)
        item_of = columns_of("puts", "number", "serial")
        puts = [row for row in page.puts if item_of(row) not in ended]
        return page.model_copy(update={"puts": puts, "ends": []})

    def _take_items(self, page: Page, piece: Slice, times: list[int]) -> None:
        first, kept = piece.first, self.contents.items
        for index, number, serial, key, top, bottom, label, color, start, data in page.puts:
            time, active = times[index - first], self._active[number]
            earlier = active.get(serial)
            item: Item = {"key": f"auto:{serial}" if key is None else key}
            if bottom is None:
                item["price"] = top
            else:
                item["top"], item["bottom"] = top, bottom
            item["label"], item["color"] = label, color
            item["data"] = None if data is None else read_data(data)
            item["start"] = time if start is None else start
            item["created_at"] = earlier["created_at"] if earlier else time
            item["ended_at"] = item["end_reason"] = None
            size = (
                ROW_BYTES
                if key is label is data is None
                else ROW_BYTES + text_bytes(key or "") + text_bytes(label or "") + _data_bytes(data)
            )
            self._keep(number, serial, item, size, piece, index)
            active[serial] = item
            if earlier and self._carried:
                self._take_over(number, serial)
        for index, number, serial, reason in page.ends:
            item = self._active[number].pop(serial)
            if serial not in kept[number]:
                # The item belongs to an earlier result, which must stay as it was.
                item = dict(item)
                self._keep(number, serial, item, self._take_over(number, serial), piece, index)
            item["ended_at"], item["end_reason"] = times[index - first], reason

    def _take_drawings(self, page: Page, piece: Slice, times: list[int]) -> None:
        """Of those drawn before the result's bars, only the ones that reach into them are kept."""
        first = piece.first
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
                    self._keep(number, name, layout.item(values), size, piece, index)
        for layout in LATEST_LAYOUTS:
            for index, number, *values in page.drawing_rows(layout):
                cells = [text for at, _ in layout.cells for text in cell_texts(values[at])]
                size = ROW_BYTES + sum(_CELL_BYTES + text_bytes(text) for text in cells)
                item = {"time": times[index - first], **layout.item(values)}
                self._keep(number, "latest", item, size, piece, index)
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

    def _keep(self, number: int, name: object, item: Item, size: int, piece: Slice, index: int) -> None:
        """Adds an item to the result, or replaces the one of that name."""
        contents, limits = self.contents, self._engine.limits
        items = contents.items[number]
        if items.get(name) is not None:
            contents.bytes -= contents.replaceable_bytes.pop((number, name), ROW_BYTES)
        else:
            contents.item_count += 1
        contents.bytes += size
        if size != ROW_BYTES and ("key" in item or type(name) is str):
            contents.replaceable_bytes[number, name] = size
        if contents.item_count > limits.items or contents.bytes > self._most_bytes:
            raise self._too_much(
                "items" if contents.item_count > limits.items else "result_mb", piece, index, number
            )
        items[name] = item
        if number in contents.serials and isinstance(name, int):
            contents.serials[number][item["key"]] = name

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

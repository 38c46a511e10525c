"""What has been recorded for one result."""

import threading
from collections import defaultdict
from typing import Any

from onbar.core.manifest import Manifest
from onbar.core.memory import Charge, MemoryBudget
from onbar.runtime.event_rows import ROW_BYTES, EventRows
from onbar.runtime.items import item_maker, key_of
from onbar.runtime.per_bar import PerBarOutputs
from onbar.runtime.result import Failure, Log

Where = tuple[str, int, int, str]


class Contents:
    def __init__(self, manifest: Manifest, budget: MemoryBudget) -> None:
        self.row_charge = Charge(budget, "events and items", "result_mb")
        self.series_charge = Charge(budget, "series", "series_mb")
        self.text_charge = Charge(budget, "logs and failures")
        self.bars = 0
        self.warmup_bars = 0
        self.first = 0
        """The index in the run of its first bar, once it has a row."""
        self.events = EventRows(manifest)
        self.suppressed = dict.fromkeys(manifest.events, 0)
        self.per_bar = PerBarOutputs(manifest, self.series_charge)
        self.items: list[dict[Any, Any]] = [{} for _ in manifest.outputs]
        """What `item_maker` takes, by output number and serial, key or count. None holds a record's place."""
        self.removed: defaultdict[int, dict[str, None]] = defaultdict(dict)
        """By output number, the keys that a reader of earlier results has to forget."""
        self.serials: dict[int, dict[str, int]] = {}
        """By output number and key, for just those hlines and ranges whose output has removed one."""
        self.failures: dict[Where, Failure] = {}
        self.logs: list[Log] = []
        self.logs_dropped = 0
        self.item_count = 0
        self.bytes = 0
        self.replaceable_bytes: dict[tuple[int, object], int] = {}
        self._manifest = manifest
        self._lock = threading.Lock()

    def discard(self, number: int, name: object) -> None:
        if self.items[number].get(name) is not None:
            self.items[number][name] = None
            self.item_count -= 1
            self.bytes -= self.replaceable_bytes.pop((number, name), ROW_BYTES)

    def remove(self, number: int, name: object) -> None:
        """Unlike `discard`, it leaves no place for a later one of that name."""
        if number in self.serials and (item := self.items[number].get(name)):
            self.serials[number].pop(key_of(item), None)
        self.discard(number, name)
        self.items[number].pop(name, None)

    def serial_of(self, number: int, key: str) -> int | None:
        if number not in self.serials:
            self.serials[number] = {
                key_of(item): serial for serial, item in self.items[number].items() if item
            }
        return self.serials[number].get(key)

    def drop_after(self, index: int) -> None:
        self.events.drop_after(index)
        self.logs = [log for log in self.logs if (log.bar_index or 0) <= index]
        self.failures = {at: each for at, each in self.failures.items() if (each.bar_index or 0) <= index}

    def outputs(self) -> dict[str, dict[str, Any]]:
        outputs: dict[str, dict[str, Any]] = {}
        for number, (id, output) in enumerate(self._manifest.outputs.items()):
            if id in self.per_bar.kinds:
                outputs[id] = self.per_bar.output(id, self.bars)
                continue
            items, make = self.items[number], item_maker(output.kind)
            with self._lock:
                # In place, so that the host never holds all of both forms.
                for name, drawn in items.items():
                    if drawn is not None and type(drawn) is not dict:
                        items[name] = make(drawn)
            ordered = map(items.get, sorted(items)) if output.mode else items.values()
            outputs[id] = {"kind": output.kind, "items": list(filter(None, ordered))}
            if removed := self.removed.get(number):
                outputs[id]["removed"] = list(removed)
        return outputs

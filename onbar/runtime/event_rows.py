"""A result's events as checked rows. Making objects of them takes longer than the checks, so it waits."""

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from onbar.core.manifest import Manifest
from onbar.core.memory import text_bytes
from onbar.market import Bars
from onbar.market.trading_dates import date_at
from onbar.runtime.event import Event
from onbar.runtime.replies import EventRow, columns_of

ROW_BYTES = 160
"""What a row counts for, besides its text."""
VALUE_BYTES = 32
"""What each value of a row counts for, besides its text."""

_MADE_AT_ONCE = 2000
_BAR_OF, _NUMBER_OF, _LABEL_OF, _SUBTITLE_OF, _VALUES_OF = (
    columns_of("events", name) for name in ("bar", "number", "label", "subtitle", "values")
)


def event_bytes(rows: Sequence[EventRow]) -> int:
    values = list(chain.from_iterable(map(_VALUES_OF, rows)))
    texts = [*map(_LABEL_OF, rows), *filter(None, map(_SUBTITLE_OF, rows))]
    texts += [value for value in values if type(value) is str]
    size_of = len if all(map(str.isascii, texts)) else text_bytes
    return ROW_BYTES * len(rows) + VALUE_BYTES * len(values) + sum(map(size_of, texts))


class EventRows:
    def __init__(self, manifest: Manifest) -> None:
        self._declared = manifest.events
        self._rows: list[Any] = []
        """Each is replaced by its event, so that the host never holds all of both."""
        self._made = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, rows: list[EventRow]) -> None:
        self._rows += rows

    def drop_after(self, index: int) -> None:
        while self._rows and _BAR_OF(self._rows[-1]) > index:
            self._rows.pop()

    def counts(self) -> dict[str, int]:
        """By id. Call it before `events`."""
        counts = Counter(map(_NUMBER_OF, self._rows)) if self._rows else {}
        return {id: counts.get(number, 0) for number, id in enumerate(self._declared)}

    def events(self, bars: Bars, first: int, origin: int) -> list[Event]:
        """Always the same list. `bars` begin at the index `first` of the run. Events count from `origin`."""
        with self._lock:
            while self._made < len(self._rows):
                span = slice(self._made, self._made + _MADE_AT_ONCE)
                made = self._make(self._rows[span], bars, first, origin)
                self._rows[span], self._made = made, span.stop
        return self._rows

    def _make(self, rows: list[EventRow], bars: Bars, first: int, origin: int) -> list[Event]:
        declared = [(each.id, each.intent, list(each.payload)) for each in self._declared.values()]
        indexes, numbers, labels, subtitles, prices, starts, values = zip(*rows, strict=True)
        ids, intents, names = zip(*map(declared.__getitem__, numbers), strict=True)
        at = np.array(indexes) - first
        times, known = bars.time[at].tolist(), bars.close_time[at].tolist()
        moments = (at + (first - origin)).tolist(), times, _or_else(starts, times), known
        payloads = map(dict, map(zip, names, values))
        own_prices = _or_else(prices, bars.close[at].tolist())
        events = list(map(Event, ids, intents, labels, subtitles, *moments, own_prices, payloads))
        if bars.trading_date is not None:
            for event in events:
                event.trading_date = date_at(bars, event.bar_time)
        return events


def _or_else(given: Sequence[Any], defaults: Sequence[Any]) -> Sequence[Any]:
    return [default if value is None else value for value, default in zip(given, defaults, strict=True)]

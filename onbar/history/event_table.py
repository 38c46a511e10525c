"""A collected event, and the flat form that it takes in a frame or a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from onbar.core.manifest import ParamValue
from onbar.history.tables import Columns, common_type, type_of
from onbar.market.timeframe import DAY, Timeframe
from onbar.runtime import Event
from onbar.store.collections import Collection

_PLAIN: Columns = {
    "known_at": "time",
    "event": "string",
    "intent": "string",
    "label": "string",
    "subtitle": "string",
    "bar_index": "integer",
    "bar_time": "time",
    "start": "time",
    "price": "number",
    "symbol": "string",
    "timeframe": "string",
    "version": "integer",
}


@dataclass
class StoredEvent(Event):
    """An event, with the collection that it belongs to."""

    version: int
    params: dict[str, ParamValue]
    symbol: str
    timeframe: str


class EventTable:
    """Events as rows. The columns come from declarations, so every page of a query has the same ones."""

    def __init__(self, collections: Sequence[Collection]) -> None:
        self._params = list(dict.fromkeys(name for each in collections for name in each.params))
        types: dict[str, list[str]] = {}
        for collection in collections:
            for event in collection.manifest.events.values():
                for name, field in event.payload.items():
                    types.setdefault(name, []).append(field.type)
        self._fields = list(types)
        is_daily = any(Timeframe.parse(each.timeframe).ms >= DAY for each in collections)
        plain = _PLAIN | ({"trading_date": "string"} if is_daily else {})
        self._plain_values = attrgetter(*plain)
        self.columns = (
            plain
            | {
                f"params.{name}": type_of(each.params.get(name) for each in collections)
                for name in self._params
            }
            | {
                f"payload.{name}" if name in plain else name: common_type(each)
                for name, each in types.items()
            }
        )

    def row(self, event: StoredEvent) -> list[Any]:
        return [
            *self._plain_values(event),
            *map(event.params.get, self._params),
            *map(event.payload.get, self._fields),
        ]

"""A cache whose size is the weight of what it holds, since one file can outweigh a thousand others."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """Thread-safe. The least recently used goes first."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._capacity = capacity
        self._entries: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Value, weight: int) -> None:
        with self._lock:
            if key in self._entries or weight > self._capacity:
                return
            self._entries[key] = value, weight
            self._room -= weight
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]

"""Holds each tenant to its quota of streams."""

import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from onbar.core.quota import StreamCounter, require_room_for_stream


class StreamPlaces:
    """The places that one runtime's streams hold. It counts them itself where no store does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: defaultdict[str, list[None]] = defaultdict(list)
        self._places: weakref.WeakSet[Place] = weakref.WeakSet()

    def take(self, tenant: str | None, most: int | None, counter: StreamCounter | None) -> "Place":
        held = ExitStack()
        if tenant is not None and most is not None:
            held.enter_context((counter or self).hold_stream(tenant, most))
        place = Place(held)
        with self._lock:
            self._places.add(place)
        return place

    @contextmanager
    def hold_stream(self, tenant: str, most: int) -> Iterator[None]:
        with self._lock:
            held = self._held[tenant]
            require_room_for_stream(len(held), most)
            held.append(None)
        try:
            yield
        finally:
            # No lock is taken, since the garbage collector may get here on a thread that holds it.
            held.pop()

    def close(self) -> None:
        with self._lock:
            places = list(self._places)
        for place in places:
            place.release()


class Place:
    """It is released once: when asked, or when its stream is dropped without being closed."""

    def __init__(self, held: ExitStack) -> None:
        self.release = weakref.finalize(self, _release, held, os.getpid())


def _release(held: ExitStack, owner: int) -> None:
    if owner == os.getpid():
        held.close()

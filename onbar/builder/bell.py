"""Wakes the requests that wait for a change."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Bell:
    def __init__(self) -> None:
        self._listeners: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}

    def ring(self, _: object = None) -> None:
        """From any thread."""
        for heard, loop in self._listeners.copy().items():
            # Its loop may have closed since.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(heard.set)

    @contextmanager
    def listen(self) -> Iterator[asyncio.Event]:
        heard = asyncio.Event()
        self._listeners[heard] = asyncio.get_running_loop()
        try:
            yield heard
        finally:
            del self._listeners[heard]

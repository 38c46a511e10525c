"""Wakes the requests that wait for a change."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class ChangeNotifier:
    def __init__(self) -> None:
        self._listeners: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self.latest = object()
        """Another object after each change."""

    def notify(self, _: object = None) -> None:
        """Wakes every listener. Any thread may call this."""
        self.latest = object()
        for changed, loop in self._listeners.copy().items():
            # The listener's event loop may have closed since it began to listen.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(changed.set)

    @contextmanager
    def listen(self) -> Iterator[asyncio.Event]:
        changed = asyncio.Event()
        self._listeners[changed] = asyncio.get_running_loop()
        try:
            yield changed
        finally:
            del self._listeners[changed]

"""The workers of one image, started ahead of need."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from onbar.core.errors import OnbarError
from onbar.sandbox import wire
from onbar.sandbox.cancellation import TICK_SECONDS
from onbar.sandbox.frames import FrameReader
from onbar.sandbox.process import Process, Spawner, cannot_start

_START_SECONDS = 300
_ATTEMPTS = 6


class SpareWorkers:
    def __init__(self, spawner: Spawner) -> None:
        self._spawner = spawner
        self._lock = threading.Lock()
        self._spares: deque[Process] = deque()
        self._is_closed = False

    def take(self, check: Callable[[], None]) -> Process:
        """A process that is ready and was never used. `check` raises when the caller should stop waiting."""
        for _ in range(_ATTEMPTS):
            with self._lock:
                check()
                self._refill(1 if self._spawner.waits_for_calls else 1 + self._spawner.spares)
                process = self._spares.popleft()
            try:
                if _becomes_ready(process, check):
                    return process
                failure = process.failure_to_start()
            except BaseException:
                process.release()
                raise
            process.release()
        raise failure

    def prepare(self) -> None:
        # If the system refuses, `take` tries again and says why.
        with self._lock, suppress(OSError):
            if not self._spares:
                self._spares.append(self._spawner.start())

    def replace_used(self) -> None:
        """Call when a worker has ended. It never waits, since the garbage collector may be ending it."""
        if self._spawner.waits_for_calls and self._lock.acquire(blocking=False):
            try:
                with suppress(OnbarError):
                    self._refill(0 if self._is_closed else self._spawner.spares)
            finally:
                self._lock.release()

    def _refill(self, count: int) -> None:
        try:
            while len(self._spares) < count:
                self._spares.append(self._spawner.start())
        except OSError as error:
            # A call that has its own worker can do without spares.
            if not self._spares:
                raise cannot_start(error) from error

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            while self._spares:
                self._spares.pop().release()
            self._spawner.close()

    def disown(self) -> None:
        self._is_closed = True
        self._spawner.disown()


def _becomes_ready(process: Process, check: Callable[[], None]) -> bool:
    reader = FrameReader(0, {wire.READY: 0})
    deadline = time.monotonic() + _START_SECONDS
    while (chunk := process.read(TICK_SECONDS)) != b"":
        if chunk and reader.feed(chunk):
            return process.confirm_alive()
        check()
        if time.monotonic() > deadline:
            raise cannot_start(f"it was not ready after {_START_SECONDS} s")
    return False

"""At most so many calls at once, and a bounded queue of the rest, first come first served."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from onbar.core.errors import BusyError
from onbar.sandbox.cancellation import TICK_SECONDS


class Admission:
    def __init__(self, workers: int, queue: int) -> None:
        self._workers = workers
        self._queue = queue
        self._lock = threading.Lock()
        # The callers that hold a slot, followed by those that wait for one.
        self._line: deque[threading.Event] = deque()

    @contextmanager
    def slot(self, check: Callable[[], None]) -> Iterator[None]:
        """`check` raises when the caller should stop waiting."""
        turn = threading.Event()
        try:
            self._join(turn)
            while not turn.wait(TICK_SECONDS):
                check()
            check()
            yield
        finally:
            self._leave(turn)

    def _join(self, turn: threading.Event) -> None:
        with self._lock:
            if len(self._line) >= self._workers + self._queue:
                raise BusyError(
                    f"every worker is busy (workers={self._workers}) and the queue is full "
                    f"(queue={self._queue}); try again later, or raise either"
                )
            self._line.append(turn)
            if len(self._line) <= self._workers:
                turn.set()

    def _leave(self, turn: threading.Event) -> None:
        with self._lock:
            if turn in self._line:
                self._line.remove(turn)
                if len(self._line) >= self._workers:
                    self._line[self._workers - 1].set()

    def after_fork(self) -> None:
        """The threads in the line do not exist in a fork."""
        self._lock = threading.Lock()
        self._line = deque()

"""At most so many calls at once, and a bounded queue of the rest for each tenant.

A free worker goes to the waiting tenant that holds the fewest, and among those to the one that has had the
least time lately (start-time fair queuing). One tenant's calls are served in the order they came.
"""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from onbar.core.errors import BusyError
from onbar.core.metering import current_call
from onbar.core.quota import Quota
from onbar.sandbox.cancellation import TICK_SECONDS


@dataclass(eq=False)
class _Turn:
    number: int
    came: threading.Event = field(default_factory=threading.Event)
    started: float = 0


@dataclass
class _Line:
    """One tenant's calls."""

    most_held: int = 0
    held: int = 0
    seconds: float = 0
    """The time that it has held workers for, counted on from the clock at which it joined."""
    waiting: deque[_Turn] = field(default_factory=deque)


class Admission:
    def __init__(self, workers: int, queue: int) -> None:
        self._workers = workers
        self._queue = queue
        self._numbers = itertools.count()
        self.after_fork()

    def after_fork(self) -> None:
        """The threads in the lines do not exist in a fork."""
        self._lock = threading.Lock()
        self._lines: dict[str | None, _Line] = {}
        self._held = 0
        # The `seconds` of the last tenant served. One that was idle starts here, so it saves up no credit.
        self._clock = 0.0

    def calls(self) -> int:
        """Those that hold a worker, and those that wait."""
        with self._lock:
            return self._held + sum(len(line.waiting) for line in self._lines.values())

    @contextmanager
    def slot(
        self, check: Callable[[], None], tenant: str | None = None, quota: Quota | None = None
    ) -> Iterator[None]:
        """`check` raises when the caller should stop waiting. With no tenant, the calls are the host's."""
        turn, joined = _Turn(next(self._numbers)), time.monotonic()
        try:
            self._join(turn, tenant, quota or Quota())
            try:
                while not turn.came.wait(TICK_SECONDS):
                    check()
            finally:
                if call := current_call.get():
                    call.waited_seconds += time.monotonic() - joined
            check()
            yield
        finally:
            self._leave(turn, tenant)

    def _join(self, turn: _Turn, tenant: str | None, quota: Quota) -> None:
        most_held = quota.workers or (self._workers if tenant is None else max(1, self._workers // 2))
        most_waiting = self._queue if quota.queue is None else quota.queue
        with self._lock:
            line = self._lines.setdefault(tenant, _Line())
            if not (line.held or line.waiting):
                line.seconds = max(line.seconds, self._clock)
            line.most_held = most_held
            line.waiting.append(turn)
            self._serve()
            if not turn.came.is_set() and len(line.waiting) > most_waiting:
                line.waiting.pop()
                raise self._busy(tenant, line, most_waiting)

    def _busy(self, tenant: str | None, line: _Line, most_waiting: int) -> BusyError:
        if tenant is None:
            return BusyError(
                f"every worker is busy (workers={self._workers}) and the queue is full "
                f"(queue={self._queue}); try again later, or raise either"
            )
        return BusyError(
            f"too many calls at once: {line.held} running (Quota.workers allows {line.most_held}) and "
            f"{len(line.waiting)} waiting (Quota.queue allows {most_waiting}); try again when one has ended"
        )

    def _leave(self, turn: _Turn, tenant: str | None) -> None:
        with self._lock:
            line = self._lines.get(tenant)
            if line and turn.came.is_set():
                line.held -= 1
                self._held -= 1
                line.seconds += time.monotonic() - turn.started
            elif line and turn in line.waiting:
                line.waiting.remove(turn)
            self._serve()
            self._lines = {
                name: each
                for name, each in self._lines.items()
                if each.held or each.waiting or (self._held and each.seconds > self._clock)
            }

    def _serve(self) -> None:
        while self._held < self._workers:
            ready = [line for line in self._lines.values() if line.waiting and line.held < line.most_held]
            if not ready:
                return
            line = min(ready, key=lambda each: (each.held, each.seconds, each.waiting[0].number))
            turn = line.waiting.popleft()
            line.held += 1
            self._held += 1
            self._clock = max(self._clock, line.seconds)
            turn.started = time.monotonic()
            turn.came.set()

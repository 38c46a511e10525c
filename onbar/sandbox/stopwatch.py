"""The host's own account of a call's time. A worker stops itself on time, unless it is broken or stalled."""

import time

from onbar.sandbox.cancellation import TICK_SECONDS
from onbar.sandbox.errors import WorkerError
from onbar.sandbox.process import Process

_GRACE_SECONDS = 0.5
# Where the host cannot see a worker's processor time, it allows for a machine that is this overloaded.
_OVERLOAD_FACTOR = 5
_OVERLOAD_GRACE_SECONDS = 2
# A wall-clock cap applies even where processor time is known, as a broken engine could sleep between checks.
_WALL_CLOCK_CAP_FACTOR = 20
_CAP_GRACE_SECONDS = 10


def out_of_time(seconds: float) -> WorkerError:
    return WorkerError("timeout", f"the call used more than its {seconds:g} s of processor time")


class Stopwatch:
    """Time that a worker spends waiting for a processor, or for the host, is not held against it."""

    def __init__(self, process: Process, seconds: float, cpu_at_start: float | None) -> None:
        self.seconds = seconds
        self._process = process
        self._cpu_at_start = cpu_at_start
        self._waited = 0.0
        self._asleep = 0.0
        self._unsampled = 0.0

    def read(self) -> bytes | None:
        """Waits briefly for the worker. Raises once its time is up."""
        started = time.monotonic()
        chunk = self._process.read(TICK_SECONDS)
        # A host that was itself suspended or starved must not blame the worker for it.
        self._unsampled += min(time.monotonic() - started, 2 * TICK_SECONDS)
        if self._unsampled >= TICK_SECONDS and chunk != b"":
            self._sample()
        return chunk

    def _sample(self) -> None:
        elapsed, self._unsampled = self._unsampled, 0.0
        self._waited += elapsed
        cpu = self._process.cpu_seconds()
        if cpu is None or self._cpu_at_start is None:
            if self._waited > self.seconds * _OVERLOAD_FACTOR + _OVERLOAD_GRACE_SECONDS:
                raise self._stalled()
            return
        used = cpu - self._cpu_at_start
        if used > self.seconds + _GRACE_SECONDS:
            raise out_of_time(self.seconds)
        if self._process.is_asleep():
            self._asleep += elapsed
            if used + self._asleep > self.seconds + _GRACE_SECONDS:
                raise self._stalled()
        if self._waited > self.seconds * _WALL_CLOCK_CAP_FACTOR + _CAP_GRACE_SECONDS:
            raise self._stalled()

    def _stalled(self) -> WorkerError:
        return WorkerError("timeout", f"the worker stalled, and did not answer within its {self.seconds:g} s")

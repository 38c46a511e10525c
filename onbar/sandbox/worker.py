"""One engine in one process, and the calls made to it."""

import math
import os
import time
from collections.abc import Callable

from onbar.core.errors import UsageError
from onbar.sandbox import wire
from onbar.sandbox.errors import WorkerError
from onbar.sandbox.frames import Frame, FrameReader, encode_request, violation
from onbar.sandbox.process import SIGNAL_NAMES, Process, describe_exit
from onbar.sandbox.stopwatch import Stopwatch, out_of_time

MAX_ASKS = 2000
"""In one call. Each costs the host more than it costs the worker, so processor time does not bound them."""
_MOST_MEMORY_BYTES = 1 << 46
_MOST_SECONDS = 1e8


class Worker:
    """Made by `Sandbox.spawn`. Any thread may use it, one at a time. After any failure it is dead."""

    def __init__(self, process: Process, memory_bytes: int, check: Callable[[], None]) -> None:
        self.pid = process.pid
        self.cpu_seconds = 0.0
        """Processor time of all its calls."""
        self.memory_bytes = 0
        """What the engine held after the last reply, on top of the image."""
        self.peak_memory_bytes = 0
        self._data = b""
        self._process = process
        self._check = check
        self._owner = os.getpid()
        self._memory_ceiling = self._memory_allowed = min(memory_bytes, _MOST_MEMORY_BYTES)
        self._cpu_at_start = process.cpu_seconds()
        self._calls = 0
        self._pending: Stopwatch | None = None
        self._closed = False

    def send(
        self,
        operation: str,
        argument: str | list[bytes],
        *,
        seconds: float,
        evaluate: bool = False,
        memory_bytes: int | None = None,
        data: bytes = b"",
    ) -> None:
        """Starts a call and returns at once.

        `seconds` is processor time. With `evaluate`, the entry gets the value of `argument` as a script.
        `memory_bytes` is the memory allowed from now on, and never more than `spawn` gave.
        `data` reaches the entry as a Uint8Array that begins its buffer, and lasts for this call.
        """
        self._require_usable()
        if self._pending is not None:
            raise UsageError("receive the worker's last reply before sending it another call")
        if math.isnan(seconds):
            raise UsageError("seconds must be a number, not nan")
        if memory_bytes is not None:
            self._memory_allowed = max(0, min(int(memory_bytes), self._memory_ceiling))
        # A timer of zero would mean no limit.
        seconds = min(max(seconds, 1e-6), _MOST_SECONDS)
        request = encode_request(
            argument,
            operation=operation,
            call=self._calls + 1,
            seconds=seconds,
            memory_bytes=self._memory_allowed,
            evaluate=evaluate,
            data=data,
        )
        if self._calls == 0:
            request = encode_request("", memory_bytes=self._memory_ceiling) + request
        self._calls += 1
        # Counted from the last reply, so that a broken engine pays for what it did in between.
        cpu_at_start = None if self._cpu_at_start is None else self._cpu_at_start + self.cpu_seconds
        self._pending = Stopwatch(self._process, seconds, cpu_at_start)
        self._process.write(request)

    def receive(
        self,
        *,
        max_bytes: int,
        answer: Callable[[str], str] | None = None,
        deadline: float | None = None,
        admit: Callable[[int], None] | None = None,
        max_data_bytes: int = 0,
    ) -> str:
        """Waits for the reply. `answer` serves `host.ask`; `deadline` is an instant of `time.monotonic()`.

        `admit` is told how much memory each frame is about to take, and may raise.
        """
        self._require_usable()
        if self._pending is None:
            raise UsageError("send the worker a call before waiting for its reply")
        allowed = {wire.REPLY: max_bytes, wire.THROWN: wire.MAX_THROWN_BYTES, wire.ASK: wire.MAX_ASK_BYTES}
        reader = FrameReader(self._calls, allowed, admit, max_data_bytes)
        try:
            reply = self._converse(self._pending, reader, answer, deadline)
        except BaseException:
            self.close()
            raise
        self._pending, self._data = None, reply.data
        return reply.text

    def take_data(self) -> bytes:
        """The raw bytes that the entry gave to `host.attach` for the last reply."""
        data, self._data = self._data, b""
        return data

    def call(
        self,
        operation: str,
        argument: str,
        *,
        seconds: float,
        max_bytes: int,
        evaluate: bool = False,
        memory_bytes: int | None = None,
        answer: Callable[[str], str] | None = None,
        deadline: float | None = None,
    ) -> str:
        self.send(operation, argument, seconds=seconds, evaluate=evaluate, memory_bytes=memory_bytes)
        return self.receive(max_bytes=max_bytes, answer=answer, deadline=deadline)

    def close(self) -> None:
        if self._closed or self._owner != os.getpid():
            return
        self._closed = True
        try:
            # Wait for a busy worker to die, so that its slot is not given away while it still runs.
            if self._pending is not None:
                self._count_cpu(self.cpu_seconds)
                self._process.kill()
        finally:
            self._process.release()

    def _require_usable(self) -> None:
        if self._owner != os.getpid():
            raise UsageError("this worker belongs to the process that this one was forked from")
        if self._closed:
            raise WorkerError("crash", "the worker has already ended")

    def _converse(
        self,
        stopwatch: Stopwatch,
        reader: FrameReader,
        answer: Callable[[str], str] | None,
        deadline: float | None,
    ) -> Frame:
        for _ in range(MAX_ASKS + 1):
            frame = self._next_frame(reader, stopwatch, deadline)
            # Otherwise a worker that never reads would make the host buffer every request.
            if self._process.has_unsent():
                raise violation("it spoke before it had read what it was sent")
            self._account(frame)
            if frame.kind == wire.REPLY:
                return frame
            if frame.kind == wire.THROWN:
                message, _separator, stack = frame.text.partition("\0")
                raise WorkerError("script", message, stack)
            if answer is None:
                raise violation("it asked a question in a call that allows none")
            self._process.write(encode_request(answer(frame.text)))
        raise violation(f"it asked more than {MAX_ASKS:,} questions in one call")

    def _next_frame(self, reader: FrameReader, stopwatch: Stopwatch, deadline: float | None) -> Frame:
        while True:
            self._check()
            if deadline is not None and time.monotonic() >= deadline:
                raise WorkerError("timeout", "the call passed its deadline")
            chunk = stopwatch.read()
            if chunk == b"":
                self._check()
                raise self._cause_of_death(stopwatch.seconds)
            if chunk and (frame := reader.feed(chunk)):
                return frame

    def _account(self, frame: Frame) -> None:
        self._count_cpu(frame.cpu_seconds)
        self.memory_bytes = min(frame.memory_bytes, self._memory_ceiling)
        peak = min(frame.peak_memory_bytes, self._memory_ceiling)
        self.peak_memory_bytes = max(self.peak_memory_bytes, self.memory_bytes, peak)

    def _count_cpu(self, reported: float) -> None:
        measured = self._process.cpu_seconds()
        if measured is not None and self._cpu_at_start is not None:
            reported = measured - self._cpu_at_start
        self.cpu_seconds = max(self.cpu_seconds, reported)

    def _cause_of_death(self, seconds: float) -> WorkerError:
        self._count_cpu(self.cpu_seconds)
        status = self._process.kill()
        if status is None:
            return WorkerError("crash", "the worker ended, together with the process that it was forked from")
        if status == wire.EXIT_MEMORY:
            self.peak_memory_bytes = max(self.peak_memory_bytes, self._memory_allowed)
            return WorkerError("memory", f"the engine needed more than {self._memory_allowed / 2**20:.4g} MB")
        name = SIGNAL_NAMES.get(-status)
        if status == wire.EXIT_TIMEOUT or name == "SIGPROF":
            return out_of_time(seconds)
        if name == "SIGSYS":
            return WorkerError("crash", "the worker was killed for a system call that the jail forbids")
        return WorkerError("crash", f"the worker {describe_exit(status)} before it replied")

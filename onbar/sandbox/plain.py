"""The host's side of workers where there is no jail: an ordinary process each, which loads its own image.

Windows can neither fork nor poll a pipe, so two threads do each worker's blocking reads and writes.
"""

import queue
import subprocess
import threading
import weakref
from contextlib import suppress

from onbar.core.errors import OnbarError
from onbar.sandbox import process
from onbar.sandbox.cancellation import TICK_SECONDS
from onbar.sandbox.image import Image

_CHUNKS_READ_AHEAD = 4


class PlainProcess:
    def __init__(self, image: Image) -> None:
        self._image = image
        frames = process.image_frames(image)
        self._child = process.launch("plain")
        self.pid = self._child.pid
        self._has_spoken = False
        self._released = False
        self._incoming: queue.Queue[bytes] = queue.Queue(_CHUNKS_READ_AHEAD)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._outgoing.put(frames)
        self._pumps: list[threading.Thread] = []
        try:
            for pump in (self._pump_in, self._pump_out):
                thread = threading.Thread(target=pump, name="onbar-worker-pipe", daemon=True)
                thread.start()
                self._pumps.append(thread)
        except RuntimeError:
            self.release()
            raise process.no_thread() from None

    def _pump_in(self) -> None:
        assert self._child.stdout is not None
        while chunk := self._child.stdout.read(process.CHUNK_BYTES):
            self._deliver(chunk)
        self._deliver(b"")

    def _deliver(self, chunk: bytes) -> None:
        while not self._released:
            with suppress(queue.Full):
                self._incoming.put(chunk, timeout=TICK_SECONDS)
                return

    def _pump_out(self) -> None:
        assert self._child.stdin is not None
        # A broken pipe means that the worker is gone, which the next read reports.
        with suppress(OSError):
            while data := self._outgoing.get():
                unsent = memoryview(data)
                while unsent:
                    unsent = unsent[self._child.stdin.write(unsent) :]

    def write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def has_unsent(self) -> bool:
        return not self._outgoing.empty()

    def read(self, timeout: float) -> bytes | None:
        try:
            chunk = self._incoming.get(timeout=timeout)
        except queue.Empty:
            return None
        if not chunk:
            # The pipe can close a moment before the exit status is set, which a kill would then replace.
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(process.EXIT_WAIT_SECONDS)
            if not self._has_spoken:
                self.kill()
                process.raise_if_failed_to_load(self._child, self._image)
        self._has_spoken = True
        return chunk

    def confirm_alive(self) -> bool:
        return self._child.poll() is None

    def failure_to_start(self) -> OnbarError:
        return process.ended_early(self.kill())

    def cpu_seconds(self) -> None:
        return None

    def is_asleep(self) -> bool:
        return False

    def kill(self) -> int:
        self._child.kill()
        return self._child.wait()

    def release(self) -> None:
        self._released = True
        self.kill()
        self._outgoing.put(None)
        for thread in self._pumps:
            thread.join()
        process.close_pipes(self._child)

    def disown(self) -> None:
        process.disown_child(self._child)
        # A sandbox's locks may have been held by threads that the fork does not have.
        self._outgoing = queue.SimpleQueue()
        self._incoming = queue.Queue()
        self._pumps = []


class PlainSpawner:
    spares = 1
    waits_for_calls = False

    def __init__(self, image: Image) -> None:
        self._image = image
        self._started: weakref.WeakSet[PlainProcess] = weakref.WeakSet()

    def start(self) -> PlainProcess:
        started = PlainProcess(self._image)
        self._started.add(started)
        return started

    def close(self) -> None:
        for started in self._started:
            started.kill()

    def disown(self) -> None:
        for started in self._started:
            started.disown()

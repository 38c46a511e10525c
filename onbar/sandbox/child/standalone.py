"""A worker where there is no jail. It uses only what macOS and Windows both have: threads and pipes.

The binding releases the GIL while a script runs, so the other threads can end the process at any moment.
"""

import os
import queue
import sys
import threading
import time

from onbar.sandbox import wire
from onbar.sandbox.child.channel import Channel
from onbar.sandbox.child.engine import STACK_BYTES, Engine, ScriptError
from onbar.sandbox.child.memory import AllocatorGuard
from onbar.sandbox.child.serve import Server

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_TIMER_TICK_SECONDS = 0.01
_HOST_CHECK_SECONDS = 0.5


class _Inbox:
    """Reads ahead of the engine, so that the host's end is noticed even while a script spins."""

    def __init__(self) -> None:
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._rest = b""

    def fill(self) -> None:
        while chunk := os.read(_STDIN, 1 << 16):
            self._chunks.put(chunk)

    def read(self, size: int) -> bytes:
        chunk = self._rest or self._chunks.get()
        self._rest = chunk[size:]
        return chunk[:size]


class _Watchdog:
    def __init__(self) -> None:
        self._host = os.getppid()
        self._expiry = float("inf")
        self._armed = threading.Event()

    def set_timer(self, seconds: float) -> None:
        if seconds:
            self._expiry = time.process_time() + seconds
            self._armed.set()
        else:
            self._armed.clear()
            self._expiry = float("inf")

    def watch(self) -> None:
        # The end of the pipe is not enough: a fork of the host may be holding it open.
        while os.getppid() == self._host:
            if self._armed.wait(_HOST_CHECK_SECONDS):
                time.sleep(_TIMER_TICK_SECONDS)
                if time.process_time() > self._expiry:
                    os._exit(wire.EXIT_TIMEOUT)
        os._exit(0)


def run_standalone() -> None:
    if sys.platform == "win32":
        import msvcrt

        for descriptor in (_STDIN, _STDOUT):
            msvcrt.setmode(descriptor, os.O_BINARY)
    inbox, watchdog = _Inbox(), _Watchdog()
    try:
        threading.Thread(target=watchdog.watch).start()
        # The main thread's stack is fixed when the program is linked, and is small on Windows.
        threading.stack_size(STACK_BYTES)
        threading.Thread(target=_run_engine, args=(Channel(inbox.read, _STDOUT), watchdog)).start()
    except RuntimeError:
        os._exit(wire.EXIT_NO_THREAD)
    try:
        inbox.fill()
    finally:
        os._exit(0)


def _run_engine(channel: Channel, watchdog: _Watchdog) -> None:
    try:
        engine = Engine(channel, STACK_BYTES)
        Server(engine, channel, AllocatorGuard(engine), watchdog.set_timer).run()
    except Exception as error:
        reason = "\n".join(error.args) if isinstance(error, ScriptError) else repr(error)
        os.write(_STDERR, reason.encode()[:4000])
    finally:
        os._exit(1)

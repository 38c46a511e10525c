"""The host's side of jailed workers: a warm parent for each image, and the processes forked from it.

The host never signals a worker by its pid. For each worker it holds a kill socket to the parent, and
shuts that to have the worker killed. The parent reaps a worker only then, so the pid cannot have been reused.
"""

import io
import json
import os
import select
import socket
import struct
import subprocess
import time
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

from onbar.core.errors import OnbarError
from onbar.sandbox import deno, process
from onbar.sandbox.frames import encode_request
from onbar.sandbox.image import Image

_SEND_BUFFER_BYTES = 1 << 20


class ForkedProcess:
    def __init__(self, wire: socket.socket, kill_socket: socket.socket, image: Image) -> None:
        self.pid = 0
        self._image = image
        self._last_words = b""
        self._wire = wire
        self._kill_socket = kill_socket
        self._unsent = memoryview(b"")
        wire.setblocking(False)
        wire.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        kill_socket.settimeout(process.EXIT_WAIT_SECONDS)

    def write(self, data: bytes) -> None:
        self._unsent = memoryview(bytes(self._unsent) + data if self._unsent else data)
        self._flush()

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[self._wire.send(self._unsent, socket.MSG_NOSIGNAL) :]
        except BlockingIOError:
            pass
        except OSError:
            # The worker is gone, which the next read reports.
            self._unsent = memoryview(b"")

    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def read(self, timeout: float) -> bytes | None:
        poll = select.poll()
        poll.register(self._wire, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        if not poll.poll(timeout * 1000):
            return None
        if self._unsent:
            self._flush()
        try:
            return self._wire.recv(process.CHUNK_BYTES)
        except BlockingIOError:
            return None
        except OSError:
            return b""

    def confirm_alive(self) -> bool:
        self.pid = self._number_from_parent() or 0
        poll = select.poll()
        poll.register(self._wire, select.POLLIN)
        poll.register(self._kill_socket, select.POLLIN)
        return self.pid > 0 and not poll.poll(0)

    def failure_to_start(self) -> OnbarError:
        number = self.pid or self._number_from_parent() or 0
        if number < 0:
            return process.cannot_start(OSError(-number, os.strerror(-number)))
        status = self.kill()
        if self._last_words:
            return process.did_not_load(self._image, self._last_words)
        return process.ended_early(status)

    def _number_from_parent(self) -> int | None:
        try:
            number, _, self._last_words = self._kill_socket.recv(4096).partition(b" ")
            return int(number)
        except (OSError, ValueError):
            return None

    def cpu_seconds(self) -> float | None:
        try:
            # The clock id that clock_getcpuclockid(3) makes.
            return time.clock_gettime((~self.pid << 3) | 2)
        except OSError:
            return None

    def is_asleep(self) -> bool:
        try:
            status = Path(f"/proc/{self.pid}/stat").read_bytes()
        except OSError:
            return False
        return status.rpartition(b") ")[2][:1] not in b"RD"

    def kill(self) -> int | None:
        self._request_kill()
        return self._number_from_parent()

    def _request_kill(self) -> None:
        # Unlike closing, this works while a fork of the host holds a copy.
        with suppress(OSError):
            self._kill_socket.shutdown(socket.SHUT_WR)

    def release(self) -> None:
        self._request_kill()
        self.disown()

    def disown(self) -> None:
        self._wire.close()
        self._kill_socket.close()


class _WarmParent:
    def __init__(self, image: Image) -> None:
        self._image = image
        role, frames = "parent", process.image_frames(image)
        if image.engine == "v8":
            role, frames = (
                "v8-parent",
                encode_request(json.dumps([deno.command(image.memory_mb), deno.ENVIRONMENT])) + frames,
            )
        with ExitStack() as on_failure:
            with process.HANDOVER, ExitStack() as theirs:
                self._control, control = socket.socketpair(type=socket.SOCK_SEQPACKET)
                on_failure.callback(self._control.close)
                theirs.callback(control.close)
                abort_pipe, held = os.pipe()
                self._abort_pipe = on_failure.enter_context(io.FileIO(held, "w"))
                theirs.callback(os.close, abort_pipe)
                passed = [_above_standard_streams(end, theirs) for end in (control.fileno(), abort_pipe)]
                self.child = process.launch(role, passed)
            on_failure.callback(self.stop)
            self._control.settimeout(None)
            assert self.child.stdin is not None
            _widen(self.child.stdin.fileno(), len(frames))
            unsent = memoryview(frames)
            with suppress(BrokenPipeError):
                while unsent:
                    unsent = unsent[self.child.stdin.write(unsent) :]
            on_failure.pop_all()

    def fork(self) -> ForkedProcess:
        with process.HANDOVER, ExitStack() as theirs, ExitStack() as on_failure:
            ours, descriptors = [], []
            for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
                near, far = socket.socketpair(type=kind)
                # A default timeout set by the host would leave the far end non-blocking.
                far.setblocking(True)
                ours.append(on_failure.enter_context(near))
                descriptors.append(theirs.enter_context(far).fileno())
            # With the parent gone, the new process reads as one that has ended.
            with suppress(ConnectionError):
                self._control.sendmsg([b"f"], [_rights(descriptors)], socket.MSG_NOSIGNAL)
            on_failure.pop_all()
        return ForkedProcess(ours[0], ours[1], self._image)

    def is_serving(self) -> bool:
        # The parent never writes here, so anything to read is the end.
        poll = select.poll()
        poll.register(self._control, select.POLLIN)
        return not poll.poll(0)

    def stop(self, image: Image | None = None) -> None:
        """Given the image, raises if the parent had ended because it could not load it."""
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        assert self.child.stdin is not None
        # These end a parent that is still reading its image, or evaluating it.
        self.child.stdin.close()
        self._abort_pipe.close()
        try:
            self.child.wait(process.EXIT_WAIT_SECONDS)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()
        try:
            if image is not None:
                process.raise_if_failed_to_load(self.child, image)
        finally:
            process.close_pipes(self.child)

    def disown(self) -> None:
        self._control.close()
        self._abort_pipe.close()
        process.disown_child(self.child)


def _above_standard_streams(descriptor: int, closing: ExitStack) -> int:
    """In a daemon that has closed them, a new descriptor has a number that the child's pipes would take."""
    import fcntl  # Windows has none, and imports this module too.

    copy = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 3)
    closing.callback(os.close, copy)
    return copy


def _widen(pipe: int, size: int) -> None:
    """With room for its image, the host need not wait for the child to start. The system may refuse."""
    import fcntl

    with suppress(OSError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, min(size, _SEND_BUFFER_BYTES))


def _rights(descriptors: list[int]) -> tuple[int, int, bytes]:
    return socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack(f"{len(descriptors)}i", *descriptors)


class ForkingSpawner:
    spares = 2

    def __init__(self, image: Image) -> None:
        # Starting Deno takes as much of a processor as a run of 100,000 bars.
        self.waits_for_calls = image.engine == "v8"
        self._image = image
        self._parent: _WarmParent | None = None
        self._started: weakref.WeakSet[ForkedProcess] = weakref.WeakSet()

    def start(self) -> ForkedProcess:
        if self._parent is not None and not self._parent.is_serving():
            ended, self._parent = self._parent, None
            ended.stop(self._image)
        self._parent = self._parent or _WarmParent(self._image)
        started = self._parent.fork()
        self._started.add(started)
        return started

    def close(self) -> None:
        if self._parent is not None:
            self._parent.stop()
            self._parent = None

    def disown(self) -> None:
        for started in self._started:
            started.disown()
        if self._parent is not None:
            self._parent.disown()

"""What the host needs of a worker's process, and how any child of the sandbox is started."""

import errno
import importlib.util
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from onbar.core.errors import BusyError, OnbarError
from onbar.sandbox import wire
from onbar.sandbox.frames import encode_request
from onbar.sandbox.image import Image

CHUNK_BYTES = 1 << 16
EXIT_WAIT_SECONDS = 2.0

_CHILD = Path(__file__).parent / "child"
_SCRIPT = _CHILD / "start.py"
# Some interpreters cannot start without these. The child drops them before it loads anything.
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")
_OPEN_FILES = "the limit on open files (ulimit -n, or LimitNOFILE in systemd)"
_PROCESSES = "the limit on processes (ulimit -u, or a container's pids.max)"
_LIMITS_BY_ERROR = {
    errno.EMFILE: _OPEN_FILES,
    # Descriptors on their way to the warm parent count against the same limit.
    errno.ETOOMANYREFS: _OPEN_FILES,
    errno.ENFILE: "the system's limit on open files (fs.file-max)",
    errno.EAGAIN: _PROCESSES,
    errno.ENOMEM: "the limit on memory (ulimit -v, or a container's memory.max)",
}
SIGNAL_NAMES = {int(number): number.name for number in signal.Signals}

HANDOVER = threading.RLock()
"""Held while the host has a child's end of a pipe. A fork would keep that open, and hide its death."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=HANDOVER.acquire, after_in_parent=HANDOVER.release, after_in_child=HANDOVER.release
    )


class Process(Protocol):
    """A worker's process, as the host sees it. One thread uses it at a time."""

    pid: int

    def write(self, data: bytes) -> None:
        """Never blocks. What the other side cannot take yet goes out later."""

    def has_unsent(self) -> bool:
        """True only if the process cannot yet have read all that was written."""

    def read(self, timeout: float) -> bytes | None:
        """Some bytes, b"" when the process has ended, or None when nothing has come yet."""

    def confirm_alive(self) -> bool:
        """Called once the process has said that it is ready. False if it has died since."""

    def failure_to_start(self) -> OnbarError:
        """Why the process ended before `confirm_alive` succeeded."""

    def cpu_seconds(self) -> float | None:
        """Processor time by the system's account, where the host can read it."""

    def is_asleep(self) -> bool:
        """Whether it is known to be neither running nor waiting for a processor."""

    def kill(self) -> int | None:
        """Ends it and waits. Returns the exit status, negative for a signal, or None if that is lost."""

    def release(self) -> None:
        """Ends it without waiting, and frees its descriptors."""

    def disown(self) -> None:
        """In a fork of the host: drops this copy, and leaves the process to its real owner."""


class Spawner(Protocol):
    """Starts the workers of one image. Its caller holds a lock around `start` and `close`."""

    spares: int
    """How many workers to keep ready."""
    waits_for_calls: bool
    """Whether they are started when a worker ends, so as not to compete with it, or when one is taken."""

    def start(self) -> Process:
        """Returns before the process is ready. Raises OSError where the system refuses."""

    def close(self) -> None:
        """Ends every process that it started, in use or not."""

    def disown(self) -> None:
        """As `Process.disown`, for all of them."""


def launch(role: str, descriptors: Sequence[int] = ()) -> subprocess.Popen[bytes]:
    """Starts an interpreter that sees no site-packages, working directory or environment of the host."""
    engine = importlib.util.find_spec("_quickjs")
    if engine is None or engine.origin is None:
        raise OnbarError("the JavaScript engine is missing; install quickjs-ng")
    environment = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    # Python's own allocator calls mmap, which the jail takes as the sign of an exhausted heap.
    environment |= {"TZ": "UTC0", "PYTHONMALLOC": "malloc"}
    # On Windows a virtual environment's python.exe is only a launcher for this one.
    python = getattr(sys, "_base_executable", "") or sys.executable
    with HANDOVER:
        return subprocess.Popen(
            # -s and -P are -I without its -E, which would ignore PYTHONMALLOC.
            [python, "-s", "-P", "-S", str(_SCRIPT), role, engine.origin, *map(str, descriptors)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            cwd=_CHILD,
            pass_fds=descriptors,
            # Ctrl-C is for the host to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def cannot_start(reason: object) -> OnbarError:
    """Never a WorkerError, which would be laid to the definition."""
    if isinstance(reason, OSError) and (limit := _LIMITS_BY_ERROR.get(reason.errno or 0)):
        return BusyError(
            f"cannot start a sandbox process: {limit} is reached; raise it, or keep fewer runs and "
            "streams open at once"
        )
    return OnbarError(
        f"cannot start a sandbox process: {reason}; no definition is at fault. To check this machine, "
        "run: onbar doctor"
    )


def ended_early(status: int | None) -> OnbarError:
    how = "ended with the process that forks it" if status is None else describe_exit(status)
    return cannot_start(f"it {how} before it was ready")


def describe_exit(status: int) -> str:
    name = SIGNAL_NAMES.get(-status)
    return f"was killed by {name}" if name else f"exited with status {status}"


def no_thread() -> OSError:
    """Python drops the error's number when a thread cannot start. Threads count as processes."""
    return OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))


def image_frames(image: Image) -> bytes:
    """The first thing that a child reads."""
    return encode_request((_CHILD / "bridge.js").read_text(encoding="utf-8")) + encode_request(image.source)


def raise_if_failed_to_load(child: subprocess.Popen[bytes], image: Image) -> None:
    """For a child that has ended. Being killed is no fault of the image, and is worth another try."""
    assert child.stderr is not None
    if child.returncode == wire.EXIT_NO_THREAD:
        raise cannot_start(no_thread())
    if child.returncode > 0 and (reason := child.stderr.read(CHUNK_BYTES)):
        raise did_not_load(image, reason)


def did_not_load(image: Image, reason: bytes) -> OnbarError:
    return cannot_start(f'the image "{image.name}" did not load: {reason.decode(errors="replace").strip()}')


def close_pipes(child: subprocess.Popen[bytes]) -> None:
    for pipe in (child.stdin, child.stdout, child.stderr):
        if pipe is not None:
            pipe.close()


def disown_child(child: subprocess.Popen[bytes]) -> None:
    close_pipes(child)
    # Popen neither signals nor waits for a process that it believes has ended.
    child.returncode = 0

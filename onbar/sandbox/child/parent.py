"""The warm parent: loads an image once, then forks, kills and reaps workers. It never sees a run's data."""

import fcntl
import gc
import os
import resource
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from functools import partial

from onbar.sandbox.child import heap
from onbar.sandbox.child.channel import Channel
from onbar.sandbox.child.engine import STACK_BYTES, Engine, ScriptError
from onbar.sandbox.child.jail import Jail
from onbar.sandbox.child.v8_jail import V8Jail, exit_status

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_LAST_WORDS_BYTES = 2000
_HOST_CHECK_MS = 500


def run_parent(control_descriptor: int, abort_pipe: int, *, is_v8: bool) -> None:
    host = os.getppid()
    _reset_signals()
    time.tzset()
    _raise_limit(resource.RLIMIT_NOFILE, 1 << 16)
    control = socket.socket(fileno=control_descriptor)
    control.setblocking(True)
    _Supervisor(control, _v8_jail() if is_v8 else _quickjs_jail(abort_pipe)).run(host)
    os._exit(0)


def _v8_jail() -> V8Jail:
    _raise_limit(resource.RLIMIT_STACK, STACK_BYTES)
    channel = Channel(partial(os.read, _STDIN), _STDOUT)
    return V8Jail(*(channel.read_text(channel.read_request())[1] for _ in range(3)))


def _quickjs_jail(abort_pipe: int) -> Jail:
    malloc_is_confined = heap.confine_malloc()
    try:
        engine = _load_image(abort_pipe)
    except ScriptError as error:
        sys.exit("\n".join(error.args))
    jail = Jail(engine, malloc_is_confined=malloc_is_confined)
    if malloc_is_confined:
        heap.trim()
    # Python's collector would touch, and so copy, every page of Python objects in each worker.
    gc.freeze()
    return jail


def _reset_signals() -> None:
    """A signal that the host ignores or blocks stays so across exec, and the limits depend on these."""
    for number in (signal.SIGPROF, signal.SIGIO, signal.SIGCHLD, signal.SIGSYS, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _raise_limit(limit: int, wanted: int) -> int:
    hard = resource.getrlimit(limit)[1]
    soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(limit, (soft, hard))
    return soft


def _load_image(abort_pipe: int) -> Engine:
    channel = Channel(partial(os.read, _STDIN), _STDOUT)
    stack_bytes = _raise_limit(resource.RLIMIT_STACK, STACK_BYTES)
    # Loading can take seconds. If the host closes the abort pipe meanwhile, SIGIO ends this process. It is
    # the reading end of a pipe that carries nothing, because gVisor also signals that an end can be written.
    fcntl.fcntl(abort_pipe, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(abort_pipe, fcntl.F_SETFL, os.O_ASYNC)
    try:
        # No signal comes for a pipe that was closed earlier.
        poll = select.poll()
        poll.register(abort_pipe, select.POLLIN)
        if poll.poll(0):
            os._exit(0)
        return Engine(channel, stack_bytes)
    finally:
        fcntl.fcntl(abort_pipe, fcntl.F_SETFL, 0)
        os.close(abort_pipe)


class _Supervisor:
    def __init__(self, control: socket.socket, jail: Jail | V8Jail) -> None:
        self._control = control
        self._jail = jail
        self._pids_by_kill_socket: dict[int, int] = {}
        self._error_pipes: dict[int, int] = {}
        """By kill socket. A V8 worker's standard error is read once it has ended."""
        # Known exactly, because a Python without close_range(2) closes every number in turn.
        self._highest_descriptor = max(map(int, os.listdir("/proc/self/fd")))  # noqa: PTH208 (slow import)
        self._poll = select.poll()
        self._poll.register(control, select.POLLIN)

    def run(self, host: int) -> None:
        # The end of the control socket is not enough: a fork of the host may be holding it open.
        while os.getppid() == host and self._serve_events():
            pass
        for pid in self._pids_by_kill_socket.values():
            os.kill(pid, signal.SIGKILL)
        for kill_socket in list(self._pids_by_kill_socket):
            self._end(kill_socket)

    def _serve_events(self) -> bool:
        for descriptor, events in self._poll.poll(_HOST_CHECK_MS):
            if descriptor != self._control.fileno():
                self._end(descriptor)
            elif events & select.POLLHUP:
                return False
            else:
                self._fork(socket.recv_fds(self._control, 1, 2)[1])
        return True

    def _fork(self, descriptors: list[int]) -> None:
        errors: tuple[int, ...] = ()
        try:
            wire, kill_socket = descriptors
            if isinstance(self._jail, V8Jail):
                errors = os.pipe2(os.O_NONBLOCK)
            self._highest_descriptor = max(self._highest_descriptor, wire, kill_socket, *errors)
            pid = os.fork()
        except (ValueError, OSError) as error:
            # The host sees a worker that ended before it was ready, with the error's number for its pid.
            if isinstance(error, OSError) and error.errno:
                _tell(kill_socket, -error.errno)
            for descriptor in (*descriptors, *errors):
                os.close(descriptor)
            return
        if pid == 0:
            try:
                if errors:
                    os.dup2(errors[1], _STDERR)
                self._jail.enter(wire, self._highest_descriptor)
            finally:
                os._exit(1)
        os.close(wire)
        if errors:
            self._error_pipes[kill_socket] = errors[0]
            os.close(errors[1])
        self._pids_by_kill_socket[kill_socket] = pid
        self._poll.register(kill_socket, select.POLLIN)
        _tell(kill_socket, pid)

    def _end(self, kill_socket: int) -> None:
        pid = self._pids_by_kill_socket.pop(kill_socket)
        self._poll.unregister(kill_socket)
        os.kill(pid, signal.SIGKILL)
        status, last_words = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), b""
        if (errors := self._error_pipes.pop(kill_socket, None)) is not None:
            last_words = os.read(errors, _LAST_WORDS_BYTES)
            os.close(errors)
        _tell(kill_socket, exit_status(status, last_words), last_words)
        os.close(kill_socket)


def _tell(kill_socket: int, number: int, last_words: bytes = b"") -> None:
    with suppress(OSError):
        os.write(kill_socket, b"%d %s" % (number, last_words))

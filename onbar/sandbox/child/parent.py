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

_STDIN, _STDOUT = 0, 1
_HOST_CHECK_MS = 500


def run_parent(control_descriptor: int, abort_pipe: int) -> None:
    host = os.getppid()
    _reset_signals()
    time.tzset()
    _raise_limit(resource.RLIMIT_NOFILE, 1 << 16)
    malloc_is_confined = heap.confine_malloc()
    control = socket.socket(fileno=control_descriptor)
    control.setblocking(True)
    try:
        engine = _load_image(abort_pipe)
    except ScriptError as error:
        sys.exit("\n".join(error.args))
    jail = Jail(engine, malloc_is_confined=malloc_is_confined)
    if malloc_is_confined:
        heap.trim()
    # Python's collector would touch, and so copy, every page of Python objects in each worker.
    gc.freeze()
    _Supervisor(control, jail).run(host)
    os._exit(0)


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
    def __init__(self, control: socket.socket, jail: Jail) -> None:
        self._control = control
        self._jail = jail
        self._pids_by_kill_socket: dict[int, int] = {}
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
        try:
            wire, kill_socket = descriptors
            self._highest_descriptor = max(self._highest_descriptor, wire, kill_socket)
            pid = os.fork()
        except (ValueError, OSError) as error:
            # The host sees a worker that ended before it was ready, with the error's number for its pid.
            if isinstance(error, OSError) and error.errno:
                _tell(kill_socket, -error.errno)
            for descriptor in descriptors:
                os.close(descriptor)
            return
        if pid == 0:
            try:
                self._jail.enter(wire, self._highest_descriptor)
            finally:
                os._exit(1)
        os.close(wire)
        self._pids_by_kill_socket[kill_socket] = pid
        self._poll.register(kill_socket, select.POLLIN)
        _tell(kill_socket, pid)

    def _end(self, kill_socket: int) -> None:
        pid = self._pids_by_kill_socket.pop(kill_socket)
        self._poll.unregister(kill_socket)
        os.kill(pid, signal.SIGKILL)
        _tell(kill_socket, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os.close(kill_socket)


def _tell(kill_socket: int, number: int) -> None:
    with suppress(OSError):
        os.write(kill_socket, b"%d" % number)

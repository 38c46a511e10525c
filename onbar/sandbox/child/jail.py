"""Turns a fresh fork of the warm parent into a jailed worker."""

import ctypes
import os
import resource
import signal
from functools import partial

from onbar.sandbox.child import heap, seccomp
from onbar.sandbox.child.channel import Channel
from onbar.sandbox.child.engine import STACK_BYTES, Engine
from onbar.sandbox.child.memory import AllocatorGuard
from onbar.sandbox.child.serve import Server

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE = 1, 4
_CAPABILITY_VERSION = 0x20080522
_FORBIDDEN_RESOURCES = (
    resource.RLIMIT_CORE,
    resource.RLIMIT_FSIZE,
    resource.RLIMIT_MEMLOCK,
    resource.RLIMIT_NOFILE,
    resource.RLIMIT_NPROC,
)


class Jail:
    """Made once in the parent, so that a fork has as little as possible left to do."""

    def __init__(self, engine: Engine, *, malloc_is_confined: bool) -> None:
        self._engine = engine
        self._malloc_is_confined = malloc_is_confined
        self._parent = os.getpid()
        self._filter = seccomp.build_filter(os.uname().machine, trap_mmap=malloc_is_confined)
        drop_capabilities()

    def enter(self, wire: int, highest_descriptor: int) -> None:
        """Runs the worker, and returns only by an exception."""
        # The parent has one thread, so this fires only when it ends. The filter keeps it from being undone.
        seccomp.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != self._parent:
            raise ProcessLookupError("the warm parent has ended")
        mapped_bytes, data_bytes = _footprint()
        os.dup2(wire, seccomp.WIRE)
        os.closerange(seccomp.WIRE + 1, highest_descriptor + 1)
        # A core dump would hand a tenant's data to the system's crash reporter, whatever RLIMIT_CORE says.
        seccomp.prctl(_PR_SET_DUMPABLE, 0)
        for limit in _FORBIDDEN_RESOURCES:
            resource.setrlimit(limit, (0, 0))
        engine = self._engine
        memory = heap.HeapGuard(engine, data_bytes) if self._malloc_is_confined else AllocatorGuard(engine)
        channel = Channel(partial(os.read, seccomp.WIRE), seccomp.WIRE)
        server = Server(engine, channel, memory, partial(signal.setitimer, signal.ITIMER_PROF))
        seccomp.install_filter(self._filter)
        server.run(lambda ceiling: _cap_address_space(mapped_bytes + ceiling + STACK_BYTES))


def _cap_address_space(size: int) -> None:
    """The bound that holds even against a broken engine. It is set before any untrusted text is read."""
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    size = size if hard == resource.RLIM_INFINITY else min(size, hard)
    resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _footprint() -> tuple[int, int]:
    """Bytes mapped in all, and bytes of data and stack."""
    descriptor = os.open("/proc/self/statm", os.O_RDONLY)
    pages = os.read(descriptor, 256).split()
    os.close(descriptor)
    return int(pages[0]) * resource.getpagesize(), int(pages[5]) * resource.getpagesize()


def drop_capabilities() -> None:
    """A host that runs as root must not give its workers the right to raise their limits."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    seccomp.check(seccomp.libc.capset(header, (ctypes.c_uint32 * 6)()))

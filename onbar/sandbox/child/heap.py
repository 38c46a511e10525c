"""The memory limit on Linux with glibc, where the kernel holds it at no cost to an allocation.

malloc is told to use only `brk`, and RLIMIT_DATA bounds that. When `brk` is refused, malloc's last resort
is `mmap`, which the jail turns into SIGSYS, whose handler is the C library's `_exit`.
"""

import ctypes
import resource
import signal

from onbar.sandbox.child.engine import Engine
from onbar.sandbox.child.memory import MemoryGuard

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_WORTH_TRIMMING_BYTES = 8 << 20
# For the worker's own Python, and because malloc grows the heap by more than it needs.
_HEADROOM_BYTES = 512 << 10

_libc = ctypes.CDLL(None)
_libc.sbrk.restype = ctypes.c_size_t
_libc.sbrk.argtypes = (ctypes.c_ssize_t,)


def confine_malloc() -> bool:
    """Call before the engine exists. False if this is not a malloc whose exhaustion the jail can see."""
    if not hasattr(_libc, "gnu_get_libc_version"):
        return False
    # A heap that never shrinks by itself is its own high-water mark.
    if not (_libc.mallopt(_M_MMAP_MAX, 0) and _libc.mallopt(_M_TRIM_THRESHOLD, -1)):
        return False
    # An allocator preloaded for the whole system takes no notice of mallopt.
    before = _libc.sbrk(0)
    probe = bytes(4 << 20)
    if _libc.sbrk(0) - before < len(probe) // 2:
        return False
    _libc.signal(signal.SIGSYS, _libc._exit)
    return True


def trim() -> None:
    _libc.malloc_trim(0)


class HeapGuard(MemoryGuard):
    def __init__(self, engine: Engine, data_bytes: int) -> None:
        """`data_bytes` is what the process has already, as RLIMIT_DATA counts it."""
        super().__init__(engine)
        self._data_bytes = data_bytes
        self._heap_start = _libc.sbrk(0)
        self._heap_after_trim = 0
        self._hard_limit = resource.getrlimit(resource.RLIMIT_DATA)[1]
        self._allowed = -1

    def allow(self, limit: int) -> None:
        if limit != self._allowed:
            super().allow(limit)
            soft = self._data_bytes + limit + _HEADROOM_BYTES
            if self._hard_limit != resource.RLIM_INFINITY:
                soft = min(soft, self._hard_limit)
            resource.setrlimit(resource.RLIMIT_DATA, (soft, self._hard_limit))

    def settle(self) -> None:
        super().settle()
        heap = _libc.sbrk(0) - self._heap_start
        self.peak_bytes = max(self.peak_bytes, heap)
        if heap - max(self._heap_after_trim, self._engine.memory_bytes()) > _WORTH_TRIMMING_BYTES:
            trim()
            self._heap_after_trim = _libc.sbrk(0) - self._heap_start

"""The memory limit.

A script can catch the engine's own out-of-memory error, or throw a copy of it. So the engine is given no
limit, and never sees an allocation fail: the process ends, with EXIT_MEMORY, inside the one that would.
"""

import ctypes
import os
from collections.abc import Callable

from onbar.sandbox import wire
from onbar.sandbox.child.engine import Engine

_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_size_t
_CALLOC = ctypes.CFUNCTYPE(_POINTER, _POINTER, _SIZE, _SIZE)
_MALLOC = ctypes.CFUNCTYPE(_POINTER, _POINTER, _SIZE)
_REALLOC = ctypes.CFUNCTYPE(_POINTER, _POINTER, _POINTER, _SIZE)
_USABLE_SIZE = ctypes.CFUNCTYPE(_SIZE, _POINTER)


class MemoryGuard:
    """Holds a worker to its limit between calls. A subclass does so during them."""

    def __init__(self, engine: Engine) -> None:
        self.peak_bytes = 0
        self._engine = engine
        self._allowed = 0

    def allow(self, limit: int) -> None:
        self._allowed = limit

    def settle(self) -> None:
        """After a call: a limit may have been lowered to less than the engine already held."""
        if self._engine.memory_bytes() > self._allowed:
            os._exit(wire.EXIT_MEMORY)


class AllocatorGuard(MemoryGuard):
    """Stands in front of the engine's allocator. It works on any system, and costs a call into Python for
    each large block and for each page of small ones."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        head = engine.head
        calloc, malloc, realloc = _CALLOC(head.calloc), _MALLOC(head.malloc), _REALLOC(head.realloc)
        size_of = _USABLE_SIZE(head.usable_size)
        admit = self._admit
        # Kept here, because the engine holds only their addresses.
        self._hooks = {
            "calloc": _CALLOC(lambda state, count, size: admit(count * size, calloc, state, count, size)),
            "malloc": _MALLOC(lambda state, size: admit(size, malloc, state, size)),
            "realloc": _REALLOC(
                lambda state, old, size: admit(size - (size_of(old) if old else 0), realloc, state, old, size)
            ),
        }
        for name, hook in self._hooks.items():
            setattr(head, name, ctypes.cast(hook, _POINTER))

    def _admit(self, growth: int, allocate: Callable[..., int | None], *arguments: int | None) -> int:
        needed = self._engine.memory_bytes() + growth
        self.peak_bytes = max(self.peak_bytes, needed)
        block = allocate(*arguments) if needed <= self._allowed else None
        if block is None:
            os._exit(wire.EXIT_MEMORY)
        return block

"""Runs an image through the QuickJS binding."""

import binascii
import ctypes
import time
from collections.abc import Callable

import _quickjs

from onbar.sandbox import wire
from onbar.sandbox.child.byte_arrays import ByteArrays
from onbar.sandbox.child.channel import Channel

STACK_BYTES = 16 << 20
"""The real stack that an engine's thread should have."""


class ScriptError(Exception):
    """A script threw. The arguments are the thrown value's text and stack."""


class RuntimeHead(ctypes.Structure):
    """How `struct JSRuntime` begins. The binding's own `memory()` walks the whole heap to give one number."""

    _fields_ = (
        ("calloc", ctypes.c_void_p),
        ("malloc", ctypes.c_void_p),
        ("free", ctypes.c_void_p),
        ("realloc", ctypes.c_void_p),
        ("usable_size", ctypes.c_void_p),
        ("malloc_count", ctypes.c_size_t),
        ("malloc_size", ctypes.c_size_t),
    )


class Engine:
    """Reads an image from the channel and evaluates it. It must stay on the thread that made it."""

    ask: Callable[[str], str]

    def __init__(self, channel: Channel, stack_bytes: int) -> None:
        self._context = context = _quickjs.Context()
        self.head = _find_head(context)
        self._arrays = ByteArrays(context)
        # The engine checks its depth only now and then, and calls back into Python from the deepest point.
        context.set_max_stack_size(stack_bytes // 4)
        context.add_callable("askHost", lambda question: self.ask(question))
        context.add_callable("cpuSeconds", lambda: self.cpu_seconds())
        self.start_clock()
        bridge = context.eval(channel.read_text(channel.read_request())[1])
        self._invoke, self._describe = bridge("invoke"), bridge("describe")
        self._new_array, self._attachment = bridge("newArray"), bridge("attachment")
        request = channel.read_request()
        self.call(*channel.read_text(request), request.flags | wire.EVALUATE)
        context.gc()
        self._image_bytes: int = self.head.malloc_size

    def call(self, operation: str, text: str, flags: int, data: bytes = b"") -> str:
        if len(data) < self._arrays.least:
            carried = binascii.b2a_base64(data, newline=False).decode()
        else:
            self._arrays.write(carried := self._new_array(len(data)), data)
        reply: str | None = self._invoke(operation, text, flags, carried)
        if reply is None:
            raise ScriptError(self._describe(False), self._describe(True))
        return reply

    def attachment(self) -> bytes:
        """The raw bytes that go with the last call's reply."""
        carried = self._attachment(self._arrays.least) or ""
        return binascii.a2b_base64(carried) if isinstance(carried, str) else self._arrays.read(carried)

    def memory_bytes(self) -> int:
        """The memory that the engine uses beyond that of its image."""
        used: int = self.head.malloc_size
        return max(0, used - self._image_bytes)

    def start_clock(self) -> None:
        self._cpu_at_start = time.thread_time()

    def cpu_seconds(self) -> float:
        # While a timer is set, Linux advances the process's clock only once a tick.
        return time.thread_time() - self._cpu_at_start


def _find_head(context: _quickjs.Context) -> RuntimeHead:
    # The runtime's address is the first field of the binding's Context.
    address = ctypes.c_size_t.from_address(id(context) + object.__basicsize__).value
    head = RuntimeHead.from_address(address)
    usage = context.memory()
    if (head.malloc_count, head.malloc_size) != (usage["malloc_count"], usage["malloc_size"]):
        raise RuntimeError("this version of quickjs-ng is not one that onbar supports")
    return head

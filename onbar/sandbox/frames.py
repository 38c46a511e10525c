"""The host's side of the wire. Whatever a worker sends may have been written by a broken engine."""

import json
import math
from collections.abc import Callable
from typing import NamedTuple

from onbar.sandbox import wire
from onbar.sandbox.errors import WorkerError


class Frame(NamedTuple):
    kind: int
    text: str
    memory_bytes: int
    peak_memory_bytes: int
    cpu_seconds: float
    data: bytes = b""


def encode_request(
    text: str | list[bytes],
    *,
    operation: str = "",
    call: int = 0,
    seconds: float = 0,
    memory_bytes: int = 0,
    evaluate: bool = False,
    data: bytes = b"",
) -> bytes:
    """A call. An answer and an image are the same frame with only some of the fields.

    A long text may come as pieces of UTF-8 without a NUL, which are then copied only once.
    """
    flags = wire.EVALUATE if evaluate else 0
    if isinstance(text, list):
        parts = text
    else:
        try:
            body = None if "\0" in text else text.encode()
        except UnicodeEncodeError:
            body = None
        if body is None:
            flags |= wire.ESCAPED
            body = json.dumps(text).encode()
        parts = [body]
    name = operation.encode()
    header = wire.REQUEST.pack(flags, call, seconds, memory_bytes, len(name), sum(map(len, parts)), len(data))
    return b"".join([header, name, *parts, data])


def violation(what: str) -> WorkerError:
    return WorkerError("crash", f"the worker broke the protocol: {what}")


class FrameReader:
    """Assembles one frame, and refuses it as soon as its header is wrong, before holding its text."""

    def __init__(
        self,
        call: int,
        max_bytes_by_kind: dict[int, int],
        admit: Callable[[int], None] | None = None,
        max_data_bytes: int = 0,
    ) -> None:
        """`admit` is told how much memory the frame is about to take, and may raise."""
        self._max_data_bytes = max_data_bytes
        self._admit = admit or (lambda size: None)
        self._call = call
        self._max_bytes_by_kind = max_bytes_by_kind
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> Frame | None:
        buffer = self._buffer
        buffer += chunk
        if len(buffer) < wire.RESPONSE.size:
            return None
        kind, call, length, data_length, memory, peak, cpu = wire.RESPONSE.unpack_from(buffer)
        if kind not in self._max_bytes_by_kind or call != self._call:
            raise violation("it sent a frame that the host was not waiting for")
        if length > (allowed := self._max_bytes_by_kind[kind]):
            raise violation(f"it sent {length:,} bytes where at most {allowed:,} are allowed")
        if data_length > (self._max_data_bytes if kind == wire.REPLY else 0):
            raise violation(f"it sent {data_length:,} raw bytes, which is more than it was asked for")
        if not 0 <= cpu < math.inf:
            raise violation("it reported an impossible processor time")
        missing = wire.RESPONSE.size + length + data_length - len(buffer)
        if missing > 0:
            self._admit(length + data_length)
            return None
        # The two sides take turns, so nothing may follow a frame.
        if missing < 0:
            raise violation("it went on after the end of its frame")
        del buffer[: wire.RESPONSE.size]
        data = b""
        if data_length:
            self._admit(length + 2 * data_length)
            data = bytes(memoryview(buffer)[length:])
            del buffer[length:]
        # Beside the bytes, the decoder holds the text at one byte a character while it widens it to four.
        self._admit(length * (2 if buffer.isascii() else 6) + data_length)
        try:
            text = buffer.decode()
        except UnicodeDecodeError:
            raise violation("it sent text that is not UTF-8") from None
        buffer.clear()
        return Frame(kind, text, memory, peak, cpu, data)

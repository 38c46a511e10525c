"""Any bytes, in pieces of any size, as a worker's side of one call.

The host must do as a plain reading of the format says: give the reply, or fail with WorkerError.
"""

import math
import struct

from onbar.sandbox import Worker, WorkerError

MAX_BYTES = 400
_HEADER = struct.Struct("<BQIIQQd")
REPLY, ASK, THROWN = 2, 3, 4
_MAX_REPLY_BYTES = 64
_MAX_DATA_BYTES = 8
_MEMORY_BYTES = 1 << 20


def frame(kind: int, body: bytes, call: int = 1, memory: int = 0, cpu: float = 0, data: bytes = b"") -> bytes:
    return _HEADER.pack(kind, call, len(body), len(data), memory, memory, cpu) + body + data


# The first byte is the size of the pieces.
SEEDS = [
    b"\x01" + frame(REPLY, "é".encode()),
    b"\x03" + frame(REPLY, b"{}", data=b"\xff\0"),
    b"\xff" + frame(THROWN, b"Error\0at f"),
    b"\x01" + frame(ASK, b"zone") + frame(REPLY, b"{}", memory=9, cpu=0.5),
]


class _Recording:
    """A process that says what it is given, and then exits."""

    pid = 1

    def __init__(self, stream: bytes, piece: int) -> None:
        self._pieces = iter(stream[at : at + piece] for at in range(0, len(stream), piece))
        self.released = False

    def read(self, timeout: float) -> bytes:
        return next(self._pieces, b"")

    def write(self, data: bytes) -> None:
        pass

    def has_unsent(self) -> bool:
        return False

    def cpu_seconds(self) -> None:
        return None

    def kill(self) -> int:
        return 0

    def release(self) -> None:
        self.released = True


def _expected(stream: bytes, piece: int) -> tuple[str, object]:
    at = 0
    while at + _HEADER.size <= len(stream):
        kind, call, length, data_length, _, _, cpu = _HEADER.unpack_from(stream, at)
        start, at = at + _HEADER.size, at + _HEADER.size + length + data_length
        takes_turns = at == len(stream) or (at < len(stream) and at % piece == 0)
        if kind not in (REPLY, ASK, THROWN) or call != 1 or not 0 <= cpu < math.inf or not takes_turns:
            break
        if data_length > (_MAX_DATA_BYTES if kind == REPLY else 0):
            break
        try:
            text = stream[start : start + length].decode()
        except UnicodeDecodeError:
            break
        if kind == THROWN:
            return "script", text.split("\0")[0]
        if kind == REPLY:
            return (
                ("reply", (text, stream[start + length : at]))
                if length <= _MAX_REPLY_BYTES
                else ("crash", None)
            )
    return "crash", None


def check(data: bytes) -> None:
    stream, piece = data[1:], max(data[:1] + b"\x01")
    process = _Recording(stream, piece)
    worker = Worker(process, _MEMORY_BYTES, lambda: None)
    try:
        worker.send("", "", seconds=10)
        text = worker.receive(max_bytes=_MAX_REPLY_BYTES, answer=str.upper, max_data_bytes=_MAX_DATA_BYTES)
        outcome = "reply", (text, worker.take_data())
    except WorkerError as error:
        outcome = error.kind, error.message if error.kind == "script" else None
        assert process.released
    assert outcome == _expected(stream, piece)
    assert 0 <= worker.memory_bytes <= worker.peak_memory_bytes <= _MEMORY_BYTES
    assert 0 <= worker.cpu_seconds < math.inf

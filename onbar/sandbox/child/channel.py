"""A worker's side of the wire. It trusts the host, and blocks."""

import os
from collections.abc import Callable

from onbar.sandbox import wire


class Request:
    def __init__(self, header: bytes) -> None:
        fields = wire.REQUEST.unpack(header)
        self.flags: int = fields[0]
        self.call: int = fields[1]
        self.seconds: float = fields[2]
        self.memory_bytes: int = fields[3]
        self.operation_length: int = fields[4]
        self.text_length: int = fields[5]
        self.data_length: int = fields[6]


class Channel:
    def __init__(self, read: Callable[[int], bytes], output: int) -> None:
        self._read_some = read
        self._output = output

    def read_request(self) -> Request:
        return Request(self._read(wire.REQUEST.size))

    def read_text(self, request: Request) -> tuple[str, str]:
        """The operation and its argument."""
        return self._read(request.operation_length).decode(), self._read(request.text_length).decode()

    def read_data(self, request: Request) -> bytes:
        """Call after `read_text`."""
        return self._read(request.data_length)

    def _read(self, size: int) -> bytes:
        chunks = []
        while size:
            chunk = self._read_some(size)
            if not chunk:
                os._exit(0)
            chunks.append(chunk)
            size -= len(chunk)
        return b"".join(chunks)

    def write(self, *parts: bytes) -> None:
        # One write wakes the host once; a large body is not worth copying for that.
        for part in (b"".join(parts),) if sum(map(len, parts)) < 1 << 16 else parts:
            unsent = memoryview(part)
            while unsent:
                unsent = unsent[os.write(self._output, unsent) :]

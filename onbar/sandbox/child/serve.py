"""A worker's main loop: one call after another, until the host hangs up or a limit ends it."""

import os
from collections.abc import Callable

from onbar.sandbox import wire
from onbar.sandbox.child.channel import Channel
from onbar.sandbox.child.engine import Engine, ScriptError
from onbar.sandbox.child.memory import MemoryGuard


class Server:
    def __init__(
        self, engine: Engine, channel: Channel, memory: MemoryGuard, set_timer: Callable[[float], object]
    ) -> None:
        """`set_timer` ends the process after so much processor time; zero stops it."""
        self._engine = engine
        self._channel = channel
        self._memory = memory
        self._set_timer = set_timer
        self._call = 0
        engine.ask = self._ask

    def run(self, set_ceiling: Callable[[int], None] | None = None) -> None:
        self._engine.start_clock()
        self._send(wire.READY, "")
        ceiling = self._channel.read_request().memory_bytes
        if set_ceiling is not None:
            set_ceiling(ceiling)
        try:
            while True:
                self._serve_call()
        except MemoryError:
            os._exit(wire.EXIT_MEMORY)

    def _serve_call(self) -> None:
        request = self._channel.read_request()
        self._call = request.call
        self._memory.allow(request.memory_bytes)
        self._set_timer(request.seconds)
        try:
            operation, argument = self._channel.read_text(request)
            text = self._engine.call(operation, argument, request.flags, self._channel.read_data(request))
            kind, data = wire.REPLY, self._engine.attachment()
        except ScriptError as error:
            kind, text, data = wire.THROWN, "\0".join(error.args), b""
        self._set_timer(0)
        self._memory.settle()
        self._send(kind, text, data)

    def _ask(self, question: str) -> str:
        self._send(wire.ASK, question)
        answer = self._channel.read_request()
        return ("e" if answer.flags & wire.ESCAPED else "p") + self._channel.read_text(answer)[1]

    def _send(self, kind: int, text: str, data: bytes = b"") -> None:
        body = text.encode()
        usage = self._engine.memory_bytes(), self._memory.peak_bytes, self._engine.cpu_seconds()
        self._channel.write(wire.RESPONSE.pack(kind, self._call, len(body), len(data), *usage), body, data)

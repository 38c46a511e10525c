"""Turns files into modules. The parsers run in the sandbox, and what they send back is not trusted."""

import json
import re
import time
from contextlib import ExitStack
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field

from onbar.core.diagnostics import Diagnostic
from onbar.core.limits import Limits
from onbar.core.memory import MemoryBudget, parsed_bytes
from onbar.linker import estree
from onbar.linker.images import eraser_image, parser_image
from onbar.linker.module import Module, Request
from onbar.linker.problems import LinkStoppedError
from onbar.linker.source import Source
from onbar.linker.syntax_errors import syntax_error
from onbar.sandbox import Cancellation, Image, Sandbox, WorkerError

Parsed = Module | list[Diagnostic]
"""A module, or why the file is none."""

TREES = "syntax trees"
BYTES_PER_NODE = 300

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_REPLY_BYTES_PER_CHARACTER = 64
_Offset = Annotated[int, Field(ge=0)]


class _Reply(BaseModel):
    tree: list[Any] = []
    code: str = ""
    type_imports: list[tuple[_Offset, str]] = Field([], alias="typeImports", fail_fast=True)
    errors: list[tuple[_Offset, str, str]] = Field([], max_length=100, fail_fast=True)
    too_deep: _Offset | None = Field(None, alias="tooDeep")


class Parser:
    """Serves one link. It starts a worker when first needed; no worker sees two definitions."""

    def __init__(
        self, sandbox: Sandbox, limits: Limits, cancel: Cancellation | None, budget: MemoryBudget
    ) -> None:
        self._admit = partial(budget.require, TREES)
        self._sandbox = sandbox
        self._limits = limits
        self._cancel = cancel
        self._deadline = time.monotonic() + limits.link_seconds
        self._open = ExitStack()
        self._workers: dict[str, Any] = {}

    def close(self) -> None:
        self._open.close()

    def parse(self, source: Source) -> Parsed:
        if odd := _NOT_TEXT.search(source.text):
            message = f"U+{ord(odd[0]):04X} cannot stand in source text"
            repair = f"save the file as UTF-8; in a string, write \\u{ord(odd[0]):04x}"
            return [Diagnostic.at(source.position(odd.start()), "syntax", message, repair)]
        try:
            return self._parse(source)
        except WorkerError as error:
            raise self._stopped(source, error.kind) from None
        except estree.MalformedTreeError:
            raise self._stopped(source, "crash") from None

    def _parse(self, source: Source) -> Parsed:
        code, type_requests = source.text, []
        if source.path.endswith(".ts"):
            erased = self._ask(eraser_image(), source, {"text": code})
            if faults := _faults(source, erased):
                return faults
            code = erased.code
            type_requests = [Request(path, offset, types_only=True) for offset, path in erased.type_imports]
            if len(code) != len(source.text) or _NOT_TEXT.search(code):
                raise estree.MalformedTreeError
        request = {"text": code, "layout": estree.LAYOUT, "maxDepth": estree.MAX_DEPTH}
        parsed = self._ask(parser_image(), source, request)
        return _faults(source, parsed) or Module(
            source, code, estree.decode(parsed.tree, len(code)), type_requests
        )

    def _ask(self, image: Image, source: Source, request: dict[str, Any]) -> _Reply:
        if image.name not in self._workers:
            # Parsing needs memory by the size of the source, whatever a run is allowed.
            memory_mb = 64 + self._limits.source_kb // 2
            spawned = self._sandbox.spawn(image, memory_mb=memory_mb, cancel=self._cancel)
            self._workers[image.name] = self._open.enter_context(spawned)
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise self._stopped(source, "timeout")
        worker = self._workers[image.name]
        worker.send("parse", json.dumps(request), seconds=seconds)
        max_bytes = 65_536 + _REPLY_BYTES_PER_CHARACTER * len(source.text)
        reply = worker.receive(max_bytes=max_bytes, deadline=self._deadline, admit=self._admit)
        # Each node but the first is announced by a "true".
        self._admit(parsed_bytes(reply) + BYTES_PER_NODE * reply.count("true"))
        try:
            return _Reply.model_validate(json.loads(reply), strict=False)
        except (ValueError, RecursionError):
            raise estree.MalformedTreeError from None

    def _stopped(self, source: Source, kind: str) -> LinkStoppedError:
        place, simplify = source.position(0), "make this file smaller or simpler"
        if kind == "timeout":
            message = f"linking took over {self._limits.link_seconds:g} s (Limits.link_seconds)"
            return LinkStoppedError("timeout", place, message, simplify)
        if kind == "memory":
            message = "the parser ran out of memory, which it is given by Limits.source_kb"
            return LinkStoppedError("memory", place, message, simplify)
        return LinkStoppedError(
            "crash", place, "the parser crashed on this file", f"try again, or {simplify}"
        )


def _faults(source: Source, reply: _Reply) -> list[Diagnostic]:
    end = len(source.text)
    if reply.too_deep is not None:
        place = source.position(min(reply.too_deep, end))
        repair = "split it into several statements or functions"
        return [Diagnostic.at(place, "limit", "the code is nested too deeply to parse", repair)]
    return [syntax_error(source, min(offset, end), kind, detail) for offset, kind, detail in reply.errors]

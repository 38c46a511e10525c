"""Runs the compiler on a definition, in a worker that sees no other, and checks what it sends back."""

import copy
import json
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from onbar.checks.typechecker.declared import declared_types
from onbar.checks.typechecker.image import typechecker_image
from onbar.checks.typechecker.names import DeclaredName, Question, read_names
from onbar.core import paths
from onbar.core.colors import COLOR_FORMS, COLOR_PATTERN
from onbar.core.diagnostics import Diagnostic, Position, did_you_mean
from onbar.core.errors import OnbarError
from onbar.core.limits import Limits
from onbar.core.manifest import Manifest
from onbar.core.pine_names import RENAMED_TA, pine_repair
from onbar.core.text import printable
from onbar.linker import Linked
from onbar.linker.source import Source
from onbar.sandbox import Cancellation, Sandbox, WorkerError

_MAX_REPLY_BYTES = 8 << 20
_Name = Annotated[str, StringConstraints(max_length=200)]
_MAX_TEXT_CHARS = 1000


class _Finding(BaseModel):
    path: str
    offset: int = Field(ge=0)
    """In UTF-16 code units."""
    rule: Literal["type", "emit-undeclared", "emit-label", "output-undeclared", "effect-in-timeframe"] = (
        "type"
    )
    message: str
    help: str | None = None
    name: _Name | None = None
    known: list[_Name] = Field([], max_length=500)
    subject_id: str | None = Field(None, alias="subjectId")


class _Reply(BaseModel):
    findings: list[_Finding] = Field([], max_length=200)
    omitted: int = Field(0, ge=0, le=10**9)


class Typechecker:
    """Thread-safe. It takes no slot of the sandbox: admission is its caller's job."""

    def __init__(self, sandbox: Sandbox, limits: Limits) -> None:
        self._sandbox = sandbox
        self._limits = limits
        self._first_call = threading.Lock()
        self._closing = Cancellation()

    def under(self, limits: Limits) -> "Typechecker":
        view = copy.copy(self)
        view._limits = limits
        return view

    def prepare(self) -> None:
        """Starts loading the compiler, so that the first check can overlap it with linking."""
        if self._first_call.acquire(blocking=False):
            threading.Thread(target=self._load, name="onbar-typechecker-load", daemon=True).start()

    def _load(self) -> None:
        # Whatever goes wrong here goes wrong again in `check`, which reports it.
        with (
            suppress(OnbarError),
            self._sandbox.spawn(typechecker_image(), memory_mb=1, cancel=self._closing),
        ):
            pass

    def close(self) -> None:
        """The workers themselves end with the sandbox."""
        self._closing.cancel()

    def check(
        self,
        linked: Linked,
        manifest: Manifest | None,
        dependencies: Mapping[str, Manifest],
        cancel: Cancellation | None = None,
        *,
        derive_issues: Iterable[Diagnostic] = (),
    ) -> list[Diagnostic]:
        """The type errors, in order. Never raises for what the definition holds."""
        if not linked.modules:
            return []
        sources = self._sources(linked)
        request = {
            "files": {path: source.text for path, source in sources.items()},
            "roots": list(linked.modules),
            "entry": linked.entry,
            "declared": declared_types(linked, manifest, dependencies, derive_issues),
            "colorPattern": COLOR_PATTERN,
            "colorForms": COLOR_FORMS,
        }
        start = Position(linked.entry or next(iter(linked.modules)), 1, 1)
        try:
            reply = _Reply.model_validate(json.loads(self._ask("check", json.dumps(request), cancel)))
            issues = [_diagnostic(finding, sources[finding.path]) for finding in reply.findings]
        except WorkerError as error:
            return [self._stopped(start, error.kind)]
        except (ValueError, KeyError, RecursionError):
            return [self._stopped(start, "crash")]
        if reply.omitted:
            message = f"{reply.omitted:,} more type errors are not shown"
            issues.append(Diagnostic.at(start, "limit", message, "fix these first, and check again"))
        return issues

    def names_at(
        self,
        files: Mapping[str, str],
        entry: str | None,
        declared: str,
        question: Question,
        path: str,
        offset: int,
        cancel: Cancellation | None = None,
    ) -> list[DeclaredName]:
        """The files need not parse. Empty where the compiler fails, or they are over the limit of size."""
        texts = {name: text for name, text in files.items() if name.endswith(paths.EXTENSIONS)}
        if path not in texts or sum(map(len, texts.values())) > self._limits.source_kb << 10:
            return []
        request = {"files": texts, "roots": list(texts), "entry": entry, "declared": declared}
        cursor = {"question": question, "path": path, "offset": offset}
        try:
            return read_names(self._ask("names", json.dumps(request | cursor), cancel))
        except (WorkerError, ValueError):
            return []

    def _sources(self, linked: Linked) -> dict[str, Source]:
        """The files that run, and those that `import type` could name."""
        sources = {path: module.source for path, module in linked.modules.items()}
        room = self._limits.source_kb << 10 if any(path.endswith(".ts") for path in sources) else 0
        for path, text in linked.definition.files.items():
            # The linker's limits do not count declaration files.
            if path not in sources and path.endswith(paths.EXTENSIONS) and len(path) + len(text) <= room:
                room -= len(path) + len(text)
                sources[path] = Source(path, text)
        return sources

    def _ask(self, operation: str, request: str, cancel: Cancellation | None) -> str:
        seconds = self._limits.typecheck_seconds
        # The compiler needs memory by the size of the source, whatever a run is allowed.
        memory_mb = 128 + self._limits.source_kb // 2
        with self._sandbox.spawn(typechecker_image(), memory_mb=memory_mb, cancel=cancel) as worker:
            deadline = time.monotonic() + seconds
            return worker.call(
                operation, request, seconds=seconds, max_bytes=_MAX_REPLY_BYTES, deadline=deadline
            )

    def _stopped(self, place: Position, kind: str) -> Diagnostic:
        simplify = "simplify recursive types and very long code"
        if kind == "timeout":
            seconds = self._limits.typecheck_seconds
            message = f"typechecking took over {seconds:g} s (Limits.typecheck_seconds)"
            return Diagnostic.at(place, "limit", message, simplify)
        if kind == "memory":
            message = "the typechecker ran out of memory, which it is given by Limits.source_kb"
            return Diagnostic.at(place, "limit", message, simplify)
        if kind == "crash":
            return Diagnostic.at(place, "limit", "the typechecker's process crashed", "try again")
        # The compiler threw, as it does when its stack is full. Correct code can do that, and may still run.
        message = "nothing was typechecked: the code or its types are too deep for the compiler"
        return Diagnostic.at(place, "limit", message, simplify, "warning")


def _diagnostic(finding: _Finding, source: Source) -> Diagnostic:
    before = source.text.encode("utf-16-le", "surrogatepass")[: 2 * finding.offset]
    offset = len(before.decode("utf-16-le", "replace"))
    place = source.position(offset)
    near = finding.name and did_you_mean(finding.name, finding.known)
    repair = _pine_repair(finding, source, offset) or near or finding.help
    message, help = _shown(finding.message), repair and _shown(repair)
    return Diagnostic.at(place, finding.rule, message, help, subject_id=finding.subject_id)


def _pine_repair(finding: _Finding, source: Source, offset: int) -> str | None:
    if finding.message.endswith('" is not defined'):
        return pine_repair(source.text, offset)
    is_of_ta = finding.message.endswith(f'ta has no member "{finding.name}"')
    return RENAMED_TA.get(finding.name or "") if is_of_ta else None


def _shown(text: str) -> str:
    return printable(text[:_MAX_TEXT_CHARS])

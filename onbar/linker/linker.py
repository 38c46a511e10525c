"""Links a definition: parses its files, finds the entry, follows the imports, and writes one program."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Literal

from onbar.core import paths
from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, FailureKind, Position, Report
from onbar.core.errors import CancelledError
from onbar.core.limits import Limits
from onbar.core.memory import Charge, MemoryBudget, OverBudgetError, text_bytes
from onbar.linker.cache import Cache
from onbar.linker.emit import emit
from onbar.linker.entry import find_entry, is_entry, looks_like_entry
from onbar.linker.exports import Exports
from onbar.linker.graph import Graph
from onbar.linker.module import Module
from onbar.linker.optimizations import OPTIMIZATIONS
from onbar.linker.parsing import BYTES_PER_NODE, TREES, Parsed, Parser
from onbar.linker.problems import LinkStoppedError, Problems, clipped, quoted
from onbar.linker.program import Program
from onbar.linker.quickjs import QUICKJS
from onbar.linker.refusals import refuse_unsupported
from onbar.linker.rewriting import Pass
from onbar.linker.source import Source
from onbar.linker.target import Target
from onbar.sandbox import Cancellation, Sandbox

Role = Literal["entry", "helper", "unused", "other"]

_CACHE_BYTES = 64 << 20
_BYTES_PER_FILE = 4096
_BYTES_PER_NAME = 150


@dataclass(frozen=True)
class Linked:
    definition: Definition
    issues: list[Diagnostic]
    """Errors, and a warning for each unused file that does not parse."""
    roles: dict[str, Role]
    entry: str | None = None
    modules: dict[str, Module] = field(default_factory=dict)
    """The entry and the helpers that parsed, in the order they run. With no entry, every file that did."""
    exports: Exports | None = None
    """What each imported name stands for."""
    program: Program | None = None
    failure_kind: FailureKind | None = None
    target: Target = QUICKJS
    """The engine that the program was written for."""
    held_bytes: int = 0
    """About what its files, trees and program take in the host."""

    @property
    def ok(self) -> bool:
        return Report(self.issues).ok


class Linker:
    """Thread-safe. It takes no slot of the sandbox: admission is its caller's job."""

    def __init__(
        self,
        sandbox: Sandbox,
        limits: Limits,
        passes: Sequence[Pass] = OPTIMIZATIONS,
        target: Target = QUICKJS,
    ) -> None:
        self._passes = passes
        self._target = target
        self._sandbox = sandbox
        self._limits = limits
        self._parsed: Cache[Parsed] = Cache(_CACHE_BYTES)
        self._linked: Cache[Linked] = Cache(_CACHE_BYTES)

    def under(self, limits: Limits) -> "Linker":
        """It shares this one's caches. Those hold nothing that depends on limits."""
        view = copy.copy(self)
        view._limits = limits
        return view

    def link(
        self, definition: Definition, cancel: Cancellation | None = None, budget: MemoryBudget | None = None
    ) -> Linked:
        """Never raises for what the definition holds. What it returns stays charged to `budget`."""
        budget = budget or MemoryBudget(self._limits)
        charge = Charge(budget, TREES)
        try:
            texts = self._sources_within_limits(definition.files)
            key = definition.digest, definition.issues
            linked = self._linked.get(key) or self._link(definition, texts, cancel, budget, charge)
            charge.set(linked.held_bytes)
        except LinkStoppedError as stop:
            # Not kept: a crash or a timeout may be the machine's doing.
            charge.release()
            return replace(_refused(definition, [stop.issue]), failure_kind=stop.kind, target=self._target)
        except OverBudgetError as error:
            charge.release()
            return replace(_over_budget(definition, error), target=self._target)
        self._linked.put(key, linked, linked.held_bytes)
        return replace(linked, definition=definition, issues=list(linked.issues), target=self._target)

    def relink(self, linked: Linked, first_pass: Pass, budget: MemoryBudget) -> Linked:
        """Writes a linked definition's program again, with one more pass. The result is not cached."""
        assert linked.exports is not None
        modules, charge = list(linked.modules.values()), Charge(budget, TREES)
        try:
            program = emit(modules, linked.exports, self._target, (first_pass, *self._passes), charge)
            charge.set(program.held_bytes)
        except OverBudgetError as error:
            charge.release()
            return _over_budget(linked.definition, error)
        return replace(linked, program=program)

    def _link(
        self,
        definition: Definition,
        texts: Mapping[str, str],
        cancel: Cancellation | None,
        budget: MemoryBudget,
        charge: Charge,
    ) -> Linked:
        charge.add(sum(_BYTES_PER_FILE + text_bytes(text) for text in definition.files.values()))
        faults = [*definition.issues, *_path_faults(definition.files)]
        if not Report(faults).ok:
            linked, held_bytes = _refused(definition, faults), charge.size
        else:
            with closing(Parser(self._sandbox, self._limits, cancel, budget)) as parser:
                parsed = self._parse(parser, texts, cancel, charge)
            held_bytes = charge.size
            linked = _assemble(definition, parsed, self._target, self._passes, charge)
        if any(issue.rule == "limit" and issue.severity == "error" for issue in linked.issues):
            linked = replace(linked, failure_kind="limit")
        if linked.exports and linked.program:
            held_bytes += _BYTES_PER_NAME * sum(len(linked.exports.of(path)) for path in linked.modules)
        return replace(linked, held_bytes=held_bytes + (linked.program.held_bytes if linked.program else 0))

    def _sources_within_limits(self, files: Mapping[str, str]) -> dict[str, str]:
        texts = {path: text for path, text in files.items() if paths.is_source(path)}
        limits = self._limits
        if len(texts) > limits.files:
            message = f"the definition has {len(texts):,} source files; Limits.files allows {limits.files:,}"
            place = Position(clipped(list(texts)[limits.files], 255), 1, 1)
            raise LinkStoppedError("limit", place, message, "merge files, and delete unused ones")
        sizes = {path: len(text.encode(errors="replace")) for path, text in texts.items()}
        if sum(sizes.values()) > limits.source_kb * 1024:
            size_kb = -(-sum(sizes.values()) // 1024)
            message = (
                f"the definition has {size_kb:,} KB of source; Limits.source_kb allows {limits.source_kb:,}"
            )
            place = Position(clipped(max(sizes, key=sizes.__getitem__), 255), 1, 1)
            raise LinkStoppedError("limit", place, message, "this is the largest file: make it smaller")
        return texts

    def _parse(
        self, parser: Parser, texts: Mapping[str, str], cancel: Cancellation | None, charge: Charge
    ) -> dict[str, Parsed]:
        parsed = {}
        for path, text in texts.items():
            if cancel and cancel.cancelled:
                raise CancelledError("the call was cancelled")
            result = self._parsed.get((path, text)) or parser.parse(Source(path, text))
            weight = _weight(result) if isinstance(result, Module) else 0
            charge.add(weight)
            self._parsed.put((path, text), result, weight + _BYTES_PER_FILE + text_bytes(text))
            parsed[path] = result
        return parsed


def _weight(module: Module) -> int:
    return 16 * len(module.text) + BYTES_PER_NODE * sum(map(len, module.scopes.by_type.values()))


def _path_faults(files: Mapping[str, str]) -> list[Diagnostic]:
    repair = 'name files from the definition\'s folder, with forward slashes, as in "lib/levels.js"'
    return [
        Diagnostic.at(
            Position(clipped(path, 255), 1, 1), "file", f"{quoted(path)} is not a usable path", repair
        )
        for path in files
        if not paths.is_well_formed(path)
    ]


def _roles(definition: Definition, entry: str | None, reached: set[str]) -> dict[str, Role]:
    def role(path: str) -> Role:
        if path in reached:
            return "entry" if path == entry else "helper"
        return "unused" if paths.is_source(path) else "other"

    return {path: role(path) for path in definition.files}


def _refused(definition: Definition, issues: list[Diagnostic]) -> Linked:
    problems = Problems()
    for issue in issues:
        problems.add(issue)
    return Linked(definition, problems.in_order(), _roles(definition, None, set()))


def _over_budget(definition: Definition, error: OverBudgetError) -> Linked:
    sizes = {path: len(text) for path, text in definition.files.items() if paths.is_source(path)}
    place = Position(clipped(max(sizes, key=sizes.__getitem__, default="."), 255), 1, 1)
    repair = "make the code smaller: move tables of data into strings, and use fewer dependencies"
    issue = Diagnostic.at(place, "limit", str(error), repair)
    return replace(_refused(definition, [issue]), failure_kind="memory")


def _assemble(
    definition: Definition,
    parsed: Mapping[str, Parsed],
    target: Target,
    passes: Sequence[Pass],
    charge: Charge,
) -> Linked:
    files, problems = definition.files, Problems()
    for issue in definition.issues:
        problems.add(issue)
    modules = {path: result for path, result in parsed.items() if isinstance(result, Module)}
    broken = {path: result for path, result in parsed.items() if isinstance(result, list)}
    suspects = [path for path in broken if looks_like_entry(files[path])]
    entry = find_entry(modules, problems, all_parsed=not broken)
    graph = Graph(modules, files, problems)
    if entry:
        graph.follow(entry)
    has_entry = entry is not None and is_entry(modules[entry])
    for path, faults in broken.items():
        matters = not has_entry or path in graph.reached or path in suspects
        for fault in faults:
            unused = replace(fault, severity="warning", message=f"in this unused file, {fault.message}")
            problems.add(fault if matters else unused)
    running = {path: modules[path] for path in graph.order} if entry else modules
    for module in running.values():
        refuse_unsupported(module, problems)
    exports = Exports(modules, graph, problems)
    entry = entry or next(iter(suspects), None)
    roles = _roles(definition, entry, graph.reached | {entry} if entry else set())
    program = None if problems.has_errors else emit(list(running.values()), exports, target, passes, charge)
    return Linked(definition, problems.in_order(), roles, entry, running, exports, program, target=target)

"""One definition, as the rules see it. Each part is worked out when a rule first asks for it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from onbar.checks.analysis.budget import Budget
from onbar.checks.analysis.calls import Call
from onbar.checks.analysis.conditions import Conditions
from onbar.checks.analysis.dataflow import DataFlow
from onbar.checks.analysis.declared import Declaration, Ids, declarations, written_ids
from onbar.checks.analysis.origins import Origin, Origins
from onbar.checks.analysis.reachability import Reachability
from onbar.checks.analysis.syntax import ANY, EQUALITY, is_operator, key_name
from onbar.checks.finding import Finding, repair_name
from onbar.checks.subject import Subject
from onbar.core.diagnostics import Diagnostic, Position
from onbar.core.output_kinds import OUTPUT_KINDS
from onbar.core.text import printable
from onbar.linker.estree import Node
from onbar.linker.module import Module
from onbar.linker.problems import quoted

_EFFECTS = ("emit", "outputs.end", "outputs.remove", *(f"outputs.{kind}" for kind in OUTPUT_KINDS))
# After these derive errors, the manifest still holds every id.
_ERRORS_THAT_KEEP_IDS = ("events-need-flow", "payload-field", "output-mode", "dependency-version")
# After these link errors, lint may not see every file.
_ERRORS_THAT_HIDE_FILES = ("syntax", "missing-file", "limit", "file")
# A variable may also hold a word that stands for "no event", and never reaches the call.
_MEANT_AS_ID = re.compile(r"(?!(?:none|flat|neutral|idle|null|unknown|skip|wait|hold)$)[\w-]+", re.IGNORECASE)


class Code:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.manifest = subject.manifest
        self._modules = {module.tree: module for module in subject.linked.modules.values()}
        self.budget = Budget(subject.room_bytes)
        self.dataflow = DataFlow(subject.linked, self.budget)
        self.origins = Origins(self.dataflow)

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(self.dataflow)

    @cached_property
    def reachability(self) -> Reachability:
        return Reachability(self.dataflow, self.conditions)

    def module_of(self, node: Node) -> Module:
        while node.parent is not node:
            self.budget.spend()
            node = node.function.parent if node.function else node.parent
        return self._modules[node]

    def is_within(self, node: Node, outer: Node) -> bool:
        return outer.contains(node) and self.module_of(node) is self.module_of(outer)

    def position(self, node: Node) -> Position:
        return self.module_of(node).position(node)

    def span(self, node: Node) -> tuple[Position, Position]:
        source = self.module_of(node).source
        return source.position(node.start), source.position(node.end)

    def excerpt(self, node: Node) -> str:
        return self.module_of(node).text[node.start : min(node.end, node.start + 200)]

    def brief(self, node: Node) -> str:
        """The node's source on one line, to quote in a message."""
        return printable(" ".join(self.excerpt(node).split()))

    def declarations(self, *paths: str) -> Iterator[Declaration]:
        return declarations(self.origins, self.dataflow.calls(*paths))

    def derive_issues_in(self, call: Node) -> list[Diagnostic]:
        start, end = self.span(call)
        self.budget.spend(len(self.subject.derive_issues))
        return [i for i in self.subject.derive_issues if start <= Position(i.path, i.line, i.column) <= end]

    def was_accepted(self, call: Node) -> bool:
        """Whether this declaring call ran, with the real values, and drew no issue."""
        start, end = self.span(call)
        index = bisect_left(self._sites, start)
        return index < len(self._sites) and self._sites[index] <= end and not self.derive_issues_in(call)

    @cached_property
    def _sites(self) -> list[Position]:
        manifest = self.manifest
        tables = (manifest.events, manifest.outputs, manifest.dependencies) if manifest else ()
        return sorted(declared.site for table in tables for declared in table.values())

    @cached_property
    def kind(self) -> str | None:
        written = [self.origins.text(meta.fields.value("kind")) for meta in self.declarations("meta")]
        return self.manifest.kind if self.manifest else next(iter(written), None)

    @cached_property
    def events(self) -> Ids:
        events = self.manifest.events if self.manifest else {}
        return self._ids("events.declare", {id: "oncePer" * bool(e.once_per) for id, e in events.items()})

    @cached_property
    def outputs(self) -> Ids:
        outputs = self.manifest.outputs if self.manifest else {}
        found = self._ids("outputs.declare", {id: output.kind for id, output in outputs.items()})
        plotted = [
            each.id
            for each in self.declarations("series.declare")
            if each.fields.names is None or "plot" in each.fields.names
        ]
        lines: dict[str, str | None] = {id: "line" for id in plotted if id}
        return Ids(lines | found.details, found.is_complete and (bool(self.manifest) or None not in plotted))

    @cached_property
    def effects(self) -> list[Call]:
        """Every emit and drawing call."""
        return self.dataflow.calls(
            *(f"{holder}.{effect}" for holder in ("ctx", "htf") for effect in _EFFECTS)
        )

    @cached_property
    def stream_updates(self) -> dict[Node | None, list[Node]]:
        """The calls of `update`, by the call that makes their stream."""
        paths = [
            path for path in self.dataflow.graph.known if re.fullmatch(r"streams\.\w+\(\)\.update", path)
        ]
        found: dict[Node | None, dict[Node, None]] = {}
        for call in self.dataflow.calls(*paths):
            for value in self.dataflow.known(call.node.callee):
                found.setdefault(value.call, {})[call.node] = None
        return {made: list(updates) for made, updates in found.items()}

    @cached_property
    def in_handlers(self) -> set[Node]:
        """The calls that run while a timeframe handler does."""
        handlers = self.dataflow.graph.callbacks.get("onBar")
        return self.reachability.calls_from(handlers) if handlers else set()

    @cached_property
    def in_computes(self) -> set[Node]:
        """The calls that run while a series is computed."""
        computes = self.dataflow.graph.callbacks.get("compute")
        return self.reachability.calls_from(computes) if computes else set()

    def ids_given(self, use: Node | None) -> Iterator[tuple[str, Origin]]:
        """The strings that reach this use, except those that a condition may filter out."""
        for origin in self.origins.texts(use) if use else ():
            if use is None or origin.text is None:
                continue
            if not origin.is_certain and not _MEANT_AS_ID.fullmatch(origin.text):
                continue
            tests = self.tests_of(origin, use)
            if tests and (not origin.text or origin.text in self._compared or any(map(_is_opaque, tests))):
                continue
            if origin.is_certain or origin.text not in self._compared:
                yield origin.text, origin

    def missing_id(self, use: Node | None) -> Finding | None:
        """Reports `IDS.typo`, where the table has no such entry and the id is therefore undefined."""
        if use is None or use.type != "MemberExpression" or (name := key_name(use)) == ANY:
            return None
        is_table = use.object.binding is not None and use.object.binding.identifier.function is None
        table = self.origins.fields(self.origins.only(use.object)) if is_table else None
        if table is None or table.names is None or name in table.names:
            return None
        repair = repair_name(name, sorted(table.names), "entries", "add it")
        return Finding(use, f"this id is undefined: its table has no entry {quoted(name)}", repair)

    def tests_of(self, origin: Origin, use: Node) -> list[Node]:
        """Where the conditions around a use mention a variable that the value went through."""
        if not origin.through:
            return []
        found = []
        for guard in self.conditions.guards(use):
            for node in guard.test.walk():
                self.budget.spend()
                if node.binding in origin.through:
                    found.append(node)
        return found

    @cached_property
    def _compared(self) -> set[str | None]:
        tests = [node for node in self.dataflow.nodes("BinaryExpression") if node.operator in EQUALITY]
        sides = [side for test in tests for side in test.children()]
        return {
            self.origins.text(side) for side in sides + [c.test for c in self.dataflow.nodes("SwitchCase")]
        }

    def _ids(self, path: str, derived: dict[str, str]) -> Ids:
        subject, calls = self.subject, self.dataflow.calls(path)
        ran_clean = self.manifest is not None and all(
            i.rule in _ERRORS_THAT_KEEP_IDS for i in subject.derive_issues
        )
        if ran_clean and calls:
            # A declaration under a param's `if` is missing from this manifest, but one in onBar is no use.
            at_load = self.reachability.calls_from([None])
            calls = [call for call in calls if call.node in at_load]
        written = written_ids(self.origins, calls)
        sees_all = not any(
            i.rule in _ERRORS_THAT_HIDE_FILES and i.severity == "error" for i in subject.linked.issues
        )
        return Ids({**written.details, **derived}, ran_clean or (written.is_complete and sees_all))


def _is_opaque(mention: Node) -> bool:
    """Whether a test does more with a variable than compare it, or ask whether it is set."""
    return mention.parent.type in ("CallExpression", "MemberExpression") or is_operator(mention.parent, "in")

"""Collects diagnostics about a stranger's text, at a bounded cost."""

from collections.abc import Iterable
from itertools import islice, pairwise

from onbar.core.diagnostics import Diagnostic, FailureKind, Position, Severity, did_you_mean
from onbar.core.text import printable

_MAX_PER_SEVERITY = 100
_MAX_QUOTED_CHARS = 80
_MAX_CANDIDATES = 300
_MAX_COMPARED = 12


class LinkStoppedError(Exception):
    """A limit, or the worker's death, ended the link."""

    def __init__(self, kind: FailureKind, place: Position, message: str, help: str) -> None:
        self.kind = kind
        self.issue = Diagnostic.at(place, "crash" if kind == "crash" else "limit", message, help)


class Problems:
    """Keeps the first hundred errors and the first hundred warnings, each once."""

    def __init__(self) -> None:
        self._kept: dict[Severity, dict[Diagnostic, None]] = {"error": {}, "warning": {}}

    @property
    def has_errors(self) -> bool:
        return bool(self._kept["error"])

    @property
    def is_full(self) -> bool:
        return len(self._kept["error"]) >= _MAX_PER_SEVERITY

    def add(self, issue: Diagnostic) -> None:
        if len(self._kept[issue.severity]) < _MAX_PER_SEVERITY:
            self._kept[issue.severity][issue] = None

    def error(self, place: Position, rule: str, message: str, help: str) -> None:
        self.add(Diagnostic.at(place, rule, message, help))

    def in_order(self) -> list[Diagnostic]:
        issues = [*self._kept["error"], *self._kept["warning"]]
        return sorted(issues, key=lambda issue: (issue.path, issue.line, issue.column))


def clipped(text: str, limit: int = _MAX_QUOTED_CHARS) -> str:
    return printable(text[:limit]) + "…" * (len(text) > limit)


def quoted(text: str) -> str:
    return f'"{clipped(text)}"'


def listing(names: Iterable[str]) -> str:
    first = [quoted(name) for name in islice(names, 11)]
    return ", ".join(first[:10]) + ", …" * (len(first) > 10)


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Comparing two names closely is slow, so only those that share the most letter pairs are compared."""
    wanted = _letter_pairs(name)
    candidates = list(islice(known, _MAX_CANDIDATES))
    if len(candidates) > _MAX_COMPARED:
        candidates.sort(key=lambda other: len(wanted ^ _letter_pairs(other)))
    return did_you_mean(clipped(name), map(clipped, candidates[:_MAX_COMPARED]))


def _letter_pairs(name: str) -> set[tuple[str, str]]:
    return set(pairwise(f" {name[:_MAX_QUOTED_CHARS].lower()} "))

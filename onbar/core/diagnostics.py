"""How every stage reports a problem."""

import difflib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from onbar.core.indicator_names import is_other_indicator

Severity = Literal["error", "warning"]
FailureKind = Literal["script", "timeout", "memory", "limit", "dependency", "crash"]


@dataclass(frozen=True, order=True)
class Position:
    """A place in the author's own file. Lines and columns count from 1, columns in characters."""

    path: str
    line: int
    column: int


@dataclass(frozen=True)
class Diagnostic:
    rule: str
    severity: Severity
    message: str
    path: str
    line: int
    column: int = 1
    help: str | None = None
    subject_id: str | None = field(default=None, compare=False, repr=False)
    """The id of the event or output that is wrong, by which two checkers' reports of it are matched."""

    @classmethod
    def at(
        cls,
        place: Position,
        rule: str,
        message: str,
        help: str | None = None,
        severity: Severity = "error",
        subject_id: str | None = None,
    ) -> "Diagnostic":
        return cls(rule, severity, message, place.path, place.line, place.column, help, subject_id)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "subject_id"}

    def __str__(self) -> str:
        head = f"{self.path}:{self.line}:{self.column}: {self.severity}: {self.message}"
        return f"{head}\n  help: {self.help}" if self.help else head


@dataclass(frozen=True)
class Report:
    issues: list[Diagnostic]

    @property
    def ok(self) -> bool:
        return all(issue.severity != "error" for issue in self.issues)

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "issues": [issue.to_dict() for issue in self.issues]}


@dataclass(frozen=True)
class Notice:
    """A warning about data or a run. Programs match `code`; people read `message`."""

    code: str
    message: str

    def to_dict(self) -> dict[str, str]:
        return asdict(self)


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """The repair for a misspelled name, or None where no known name is near."""
    by_lowercase = {candidate.lower(): candidate for candidate in known}
    near = difflib.get_close_matches(name.lower()[:200], by_lowercase, n=5)
    fitting = (by_lowercase[each] for each in near if not is_other_indicator(name, by_lowercase[each]))
    return next((f'did you mean "{candidate}"?' for candidate in fitting), None)

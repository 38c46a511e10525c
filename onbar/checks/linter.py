"""One report of all that is wrong with a definition."""

from onbar.checks.subject import Subject
from onbar.core.diagnostics import Diagnostic


def lint(subject: Subject) -> list[Diagnostic]:
    issues = dict.fromkeys([*subject.linked.issues, *subject.derive_issues])
    return sorted(issues, key=lambda issue: (issue.path, issue.line, issue.column))

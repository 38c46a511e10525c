"""Merges type errors with the issues of linking, deriving and lint, so that each mistake is told once."""

from collections.abc import Iterable

from onbar.core.diagnostics import Diagnostic

# Of a value kept in a variable, lint reports the use, and the typechecker the literal.
_FOLLOWED_TO_SOURCE = ("emit-undeclared", "emit-label", "output-undeclared")


def without_repeats(type_issues: Iterable[Diagnostic], earlier: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The type issues that linking, deriving or lint has not already reported."""
    errors = [issue for issue in earlier if issue.severity == "error"]
    rules = {(issue.path, issue.line, issue.rule) for issue in errors}
    places = {_place(issue) for issue in errors}
    subjects = {(issue.rule, issue.subject_id) for issue in errors}
    return [
        issue
        for issue in type_issues
        if _place(issue) not in places
        and (issue.rule == "limit" or (issue.path, issue.line, issue.rule) not in rules)
        and (issue.path, issue.line, "top-level") not in rules
        and (issue.rule != "emit-undeclared" or (issue.path, issue.line, "events-need-flow") not in rules)
        and (issue.rule not in _FOLLOWED_TO_SOURCE or (issue.rule, issue.subject_id) not in subjects)
    ]


def merged(type_issues: Iterable[Diagnostic], earlier: list[Diagnostic]) -> list[Diagnostic]:
    """In the order of the source. A type error takes the place of lint's warning about the same argument."""
    added = without_repeats(type_issues, earlier)
    places = {_place(issue) for issue in added}
    kept = [issue for issue in earlier if issue.rule != "surplus-argument" or _place(issue) not in places]
    return sorted([*kept, *added], key=_place)


def _place(issue: Diagnostic) -> tuple[str, int, int]:
    return issue.path, issue.line, issue.column

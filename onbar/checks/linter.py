"""One report of all that is wrong with a definition."""

from collections import defaultdict
from itertools import islice

from onbar.checks.analysis.budget import OutOfStepsError
from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding
from onbar.checks.rules import RULES, Rule
from onbar.checks.subject import Subject
from onbar.core.diagnostics import Diagnostic, Position
from onbar.linker.estree import Node

_MAX_PER_RULE = 100


def lint(subject: Subject) -> list[Diagnostic]:
    """Link errors, derive errors and every rule's findings: each problem once, in the order of the source."""
    code, issues = Code(subject), list(subject.linked.issues)
    derived = list(subject.derive_issues)
    try:
        code.dataflow.solve()
        for rule in RULES:
            findings = list(islice(rule.check(code), _MAX_PER_RULE))
            issues += _merged(code, rule, findings, derived)
    except OutOfStepsError:
        place = Position(subject.linked.entry or next(iter(subject.linked.modules)), 1, 1)
        message = "this code is too large or too tangled for lint to follow, so some rules were not checked"
        issues.append(
            Diagnostic.at(
                place,
                "limit",
                message,
                "make it smaller: move tables of data into strings, and shared logic into an indicator",
                "warning",
            )
        )
    return sorted(dict.fromkeys(issues + derived), key=lambda issue: (issue.path, issue.line, issue.column))


def _merged(code: Code, rule: Rule, findings: list[Finding], derived: list[Diagnostic]) -> list[Diagnostic]:
    """The findings to report. Removes from `derived` the issues that the findings repeat."""
    by_declaration: dict[Node | None, list[Diagnostic]] = defaultdict(list)
    for place, message, help, declaration, subject_id in findings:
        position = place if isinstance(place, Position) else code.position(place)
        issue = Diagnostic.at(position, rule.id, message, help, rule.severity, subject_id)
        by_declaration[declaration].append(issue)
    kept = by_declaration.pop(None, [])
    if rule.severity == "error":
        lines = {(issue.path, issue.line) for issue in kept}
        # Using an absent global while the files load is also a throw.
        echoes = (rule.id, "top-level") if rule.id in ("forbidden-global", "pine-name") else (rule.id,)
        derived[:] = [i for i in derived if i.rule not in echoes or (i.path, i.line) not in lines]
    for declaration, own in by_declaration.items():
        assert declaration is not None
        theirs = code.derive_issues_in(declaration)
        same = [issue for issue in theirs if issue.rule == rule.id]
        # Deriving saw the real values, so its verdict stands. Lint only knows better where each fault is.
        if 0 < len(same) <= len(own) or not (theirs or code.was_accepted(declaration)):
            kept += own
            derived[:] = [issue for issue in derived if issue not in same]
    return kept

"""Puts lint's findings beside the result of `onbar run`."""

from collections.abc import Callable
from dataclasses import replace

from onbar.checks.rules import RULES, SILENT_ERRORS
from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic
from onbar.market import Bars
from onbar.runtime import Result, Runtime

# The run warns of these mistakes too, under these codes.
_WARNING_CODES = {"stream-skipped": "stream_skipped", "surplus-argument": "surplus_argument"}


def linted_run(runtime: Runtime, definition: Definition, bars: Bars, run: Callable[[], Result]) -> Result:
    """A definition that would run without a failure and give wrong events is invalid, and is not run."""
    issues = runtime.lint(definition).issues
    if any(issue.rule in SILENT_ERRORS for issue in issues):
        return Result(status="invalid", definition=definition, market=bars[:0], issues=issues)
    result = run()
    if result.status == "invalid":
        return result
    # The other issues come from loading with the default params, and the run loaded with its own.
    rules = {rule.id for rule in RULES}
    added = [issue for issue in issues if issue.rule in rules and not _is_told(issue, result)]
    return replace(result, issues=[*result.issues, *added])


def _is_told(issue: Diagnostic, result: Result) -> bool:
    if issue.severity == "error":
        return any((failure.path, failure.line) == (issue.path, issue.line) for failure in result.failures)
    code, place = _WARNING_CODES.get(issue.rule), f"{issue.path}:{issue.line}: "
    return any(warning.code == code and warning.message.startswith(place) for warning in result.warnings)

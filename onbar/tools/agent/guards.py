"""The rules that hold whatever the model says. They read only what the tools returned."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from onbar.core.diagnostics import Diagnostic
from onbar.tools.arguments import read_arguments
from onbar.tools.authoring.draft import apply_flow_edits
from onbar.tools.results import Refusal, ToolResult

LINT_ATTEMPTS = 3
_CHECKS = ("lint_flow", "typecheck_flow", "dry_run_flow")


class Verification:
    """Which checks have passed on which revision."""

    def __init__(self) -> None:
        self._passed: dict[tuple[int, str], bool] = {}
        self._warnings: dict[tuple[int, str], list[Diagnostic]] = {}
        self._charted_runs: dict[int, dict[int | None, bool]] = {}

    def record(self, name: str, outcome: ToolResult, chart_market: str) -> None:
        data = outcome.data
        if name not in _CHECKS or not (outcome.ok or data.get("status") == "invalid"):
            return
        revision = data["revision"]
        if name != "dry_run_flow":
            self._passed[revision, name] = data["ok"]
            self._warnings[revision, name] = _issues(outcome, "warning")
            return
        passed = data["status"] == "ok"
        # A failure on the user's own chart is not undone by a pass on some other input.
        charted = self._charted_runs.setdefault(revision, {})
        if data.get("market") == chart_market and not data["params"]:
            charted[data["last_bars"]] = passed
        self._passed[revision, name] = passed and all(charted.values())

    def shortfalls(self, revision: int) -> list[str]:
        """Empty where the change is done."""
        return [
            f"{name} {'has not been run' if (revision, name) not in self._passed else 'failed'}"
            for name in _CHECKS
            if not self._passed.get((revision, name))
        ]

    def warnings(self, revision: int) -> list[Diagnostic]:
        return self._warnings.get((revision, "lint_flow"), [])


@dataclass(frozen=True)
class _Problem:
    issue: Diagnostic
    attempts: int


class LintAttempts:
    """Follows each error from one lint to the next, though its line moves or a wrong fix rewords it."""

    def __init__(self) -> None:
        self._problems: list[_Problem] = []

    def record(self, outcome: ToolResult) -> list[Diagnostic]:
        """Returns the errors that have now failed too often."""
        errors = _issues(outcome, "error")
        before = Counter(_wording(problem.issue) for problem in self._problems)
        now = Counter(map(_wording, errors))

        def attempts(issue: Diagnostic) -> int:
            if now[_wording(issue)] < before[_wording(issue)]:
                return 1  # Several alike are being fixed one at a time.
            return 1 + max(
                (each.attempts for each in self._problems if _is_same(each.issue, issue)), default=0
            )

        self._problems = [_Problem(issue, attempts(issue)) for issue in errors]
        return [problem.issue for problem in self._problems if problem.attempts >= LINT_ATTEMPTS]


class FailedPatches:
    """A set has failed if it was refused, or if its revision did not link, derive, lint or typecheck."""

    def __init__(self) -> None:
        self._failures: dict[str, str] = {}
        self._by_revision: dict[int, str] = {}

    def earlier_failure(self, arguments: Any) -> str | None:
        return next((self._failures[key] for key in _keys(arguments) if key in self._failures), None)

    def record(self, name: str, arguments: Any, outcome: ToolResult) -> None:
        data = outcome.data
        if name == apply_flow_edits.name and (keys := _keys(arguments)):
            patches, whole_call = keys
            if outcome.ok:
                self._by_revision[data["revision"]] = patches
                if data["link_errors"] or data["derive_errors"]:
                    self._failures[patches] = outcome.result
            elif "saved" in data:
                # With the right baseRevision, the same patches deserve their turn.
                self._failures[whole_call if data.get("stale") else patches] = outcome.result
        elif name in ("lint_flow", "typecheck_flow") and outcome.ok and not data["ok"]:
            # A revision that someone else saved has no patch set here.
            self._failures.setdefault(self._by_revision.get(data["revision"], ""), outcome.result)


def _keys(arguments: Any) -> list[str]:
    """The patches alone, then with their baseRevision, however the JSON was spelled."""
    try:
        call = read_arguments(apply_flow_edits.arguments, apply_flow_edits.schema, arguments)
    except Refusal:
        return []
    return [call.model_dump_json(include={"patches"}), call.model_dump_json()]


def _issues(outcome: ToolResult, severity: str) -> list[Diagnostic]:
    return [Diagnostic(**issue) for issue in outcome.data["issues"] if issue["severity"] == severity]


def _wording(issue: Diagnostic) -> tuple[str, str, str]:
    return issue.rule, issue.path, issue.message


def _is_same(one: Diagnostic, other: Diagnostic) -> bool:
    is_near = one.message == other.message or one.line == other.line
    return is_near and (one.rule, one.path) == (other.rule, other.path)

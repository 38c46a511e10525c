"""The rules that hold whatever the model says. They read only what the tools returned."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from onbar.core.diagnostics import Diagnostic
from onbar.tools.arguments import read_arguments
from onbar.tools.authoring.draft import apply_flow_edits
from onbar.tools.results import Refusal, ToolResult

LINT_ATTEMPTS = 3
_CHECKS = ("lint_flow", "typecheck_flow", "dry_run_flow")
_TESTS = "test_flow"
_PREVIEWS = ("wait_for_preview", "inspect_preview", "get_flow_logs", "query_events")
_QUOTATION = re.compile('["“„«]([^"“”„«»]{2,})["”“»]')


def with_checks(name: str, outcome: ToolResult) -> list[tuple[str, ToolResult]]:
    """The call, and after an edit with `verify` each of its checks, as if its tool had been called."""
    checks = outcome.data.get("checks", {}) if name == apply_flow_edits.name else {}
    return [
        (name, outcome),
        *((tool, ToolResult(True, outcome.result, data)) for tool, data in checks.items()),
    ]


class Verification:
    """Which checks have passed on which revision."""

    def __init__(self) -> None:
        self._passed: dict[tuple[int, str], bool] = {}
        self._warnings: dict[tuple[int, str], list[Diagnostic]] = {}
        self._charted_runs: dict[int, dict[int | None, bool]] = {}
        self._failed_previews: dict[int, bool] = {}
        self._failed_layers: set[tuple[int, str]] = set()

    def record(self, name: str, outcome: ToolResult, chart_market: str) -> None:
        data = outcome.data
        # The logs of a span may pass though another bar fails.
        if name in _PREVIEWS and outcome.ok and (data["status"] != "ok" or name != "get_flow_logs"):
            self._failed_previews[data["revision"]] = data["status"] != "ok"
        if outcome.ok:
            self._failed_layers.update((data["revision"], id) for id in _failed_layers(name, data))
        if name == _TESTS and outcome.ok:
            self._passed[data["revision"], name] = data["ok"]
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
        if _is_charted(outcome, chart_market):
            charted[data["last_bars"]] = passed
        self._passed[revision, name] = passed and all(charted.values())

    def shortfalls(self, revision: int, has_tests: bool = False) -> list[str]:
        """Empty where the change is done."""
        missing = [
            f"{name} {'has not been run' if (revision, name) not in self._passed else 'failed'}"
            for name in (*_CHECKS, *[_TESTS] * has_tests)
            if not self._passed.get((revision, name))
        ]
        preview = ["the preview failed"] if self._failed_previews.get(revision) else []
        layers = [f"the layer {id} failed" for at, id in sorted(self._failed_layers) if at == revision]
        return [*missing, *preview, *layers]

    def warned_rules(self, revision: int) -> list[str]:
        return list(dict.fromkeys(issue.rule for issue in self._warnings.get((revision, "lint_flow"), [])))


def is_asked_for(rule: str, answer: str, requests: Iterable[str]) -> bool:
    """Whether a line of the answer names the rule and quotes the user.

    Code cannot tell what words mean, but it can tell that they are the user's, who then reads the claim.
    """
    quotes = [quote for line in answer.splitlines() if rule in line for quote in _QUOTATION.findall(line)]
    said = [_plain(request) for request in requests]
    return any(quote in request for quote in filter(None, map(_plain, quotes)) for request in said)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _failed_layers(name: str, data: dict[str, Any]) -> list[str]:
    """A dry run paints nothing, so it passes with a layer that throws."""
    if name in (apply_flow_edits.name, "restore_revision"):
        return [id for id, bench in data["bench"].items() if bench["failures"]]
    field = {"bench_layer": "failures", "dry_run_layer_paint": "errors"}.get(name)
    return [data["output_id"]] if field and data[field] else []


def _is_charted(dry_run: ToolResult, chart_market: str) -> bool:
    return dry_run.data.get("market") == chart_market and not dry_run.data["params"]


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
    """A set has failed if it was refused, or if its revision did not link, derive, lint, typecheck or run."""

    def __init__(self) -> None:
        self._failures: dict[str, str] = {}
        self._by_revision: dict[int, str] = {}

    def earlier_failure(self, arguments: Any) -> str | None:
        return next((self._failures[key] for key in _keys(arguments) if key in self._failures), None)

    def record(self, name: str, arguments: Any, outcome: ToolResult, chart_market: str) -> None:
        data = outcome.data
        if name == apply_flow_edits.name and (keys := _keys(arguments)):
            patches, whole_call = keys
            if outcome.ok:
                self._by_revision[data["revision"]] = patches
                if data["link_errors"] or data["derive_errors"]:
                    self._failures[patches] = outcome.result
            elif "saved" in data:
                # The same patches may succeed with the right baseRevision, so they do not count as failed.
                self._failures[whole_call if data.get("stale") else patches] = outcome.result
        elif name in _CHECKS and outcome.ok and data["revision"] in self._by_revision:
            if name == "dry_run_flow":
                # On another input, the fault may be the input's.
                has_failed = data["status"] != "ok" and _is_charted(outcome, chart_market)
            else:
                has_failed = not data["ok"]
            if has_failed:
                self._failures.setdefault(self._by_revision[data["revision"]], outcome.result)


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

"""Every check of one revision, as one short answer."""

from collections.abc import Callable, Iterator
from typing import Any

from onbar.core.diagnostics import Diagnostic
from onbar.core.errors import OnbarError
from onbar.tools.authoring.checks import lint_draft, typecheck_draft
from onbar.tools.authoring.dry_run import DryRunFlow, dry_run
from onbar.tools.authoring.testing import run_draft_tests
from onbar.tools.authoring.wording import issue_lines
from onbar.tools.results import ToolResult, counted, done
from onbar.tools.status import DraftStatus
from onbar.tools.workspace import Workspace

_STATIC_CHECKS = {"lint_flow": "Lint", "typecheck_flow": "Typecheck"}


def verify(box: Workspace, status: DraftStatus, *, layers_work: bool) -> ToolResult:
    """`checks` has the data of each separate tool, by its name. The edit is saved, so this never raises."""
    steps: dict[str, Callable[[], ToolResult]] = {
        "lint_flow": lambda: lint_draft(box, status.draft),
        "typecheck_flow": lambda: typecheck_draft(box, status.draft),
        "dry_run_flow": lambda: dry_run(box, status, DryRunFlow(), brief=True),
        "test_flow": lambda: run_draft_tests(box, status),
    }
    outcomes: dict[str, ToolResult] = {}
    unfinished = []
    # Lint also counts the attempts on a draft that cannot run, whose errors the caller shows.
    for name in steps if status.runnable else ["lint_flow"]:
        try:
            outcomes[name] = steps[name]()
        except OnbarError as error:
            unfinished.append(f"{name} could not run ({error}); call it again.")
    checks = {name: outcome.data for name, outcome in outcomes.items()}
    verified = layers_work and len(checks) == len(steps) and all(map(_has_passed, checks.values()))
    if not status.runnable:
        return done("", verified=False, checks=checks)
    if not verified:
        verdict = "NOT verified. Fix that, and send the edit with verify again."
    elif checks["lint_flow"]["issues"]:
        verdict = "Verified, but fix each warning, unless the user asked for that very thing."
    else:
        verdict = f"Verified. {_next_step(checks['dry_run_flow'])}"
    runs = [outcome.result for name, outcome in outcomes.items() if name not in _STATIC_CHECKS]
    return done(
        [*_static_lines(checks, status), *runs, *unfinished, verdict], verified=verified, checks=checks
    )


def _has_passed(check: dict[str, Any]) -> bool:
    return bool(check["ok"] if "ok" in check else check["status"] == "ok")


def _static_lines(checks: dict[str, dict[str, Any]], status: DraftStatus) -> Iterator[str]:
    from onbar.checks.typechecker import merged

    issues = {
        name: [Diagnostic(**issue) for issue in checks.get(name, {}).get("issues", [])]
        for name in _STATIC_CHECKS
    }
    yield " ".join(
        f"{title} {_verdict(issues[name])}." for name, title in _STATIC_CHECKS.items() if name in checks
    )
    yield from issue_lines(merged(issues["typecheck_flow"], issues["lint_flow"]), status.draft.files)


def _verdict(issues: list[Diagnostic]) -> str:
    if errors := sum(issue.severity == "error" for issue in issues):
        return f"FAILED: {counted(errors, 'error')}"
    return f"has {counted(len(issues), 'warning')}" if issues else "passed"


def _next_step(run: dict[str, Any]) -> str:
    if not run["emits_by_event"]:
        return "Next: inspect_preview, to see what it draws."
    if not run["events"]:
        return "Next: explain_bar with no time, for the condition that stops every bar."
    return f'Next: explain_bar {{"at": {run["events"][0]["bar_time"]}}} for a hit, and {{}} for a near miss.'

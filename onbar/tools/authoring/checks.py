"""Lint and the typechecker."""

from onbar.core.diagnostics import Report
from onbar.store import Draft
from onbar.tools.arguments import Arguments
from onbar.tools.authoring.wording import NO_FILES, issue_lines
from onbar.tools.registry import tool
from onbar.tools.results import ToolResult, counted, done
from onbar.tools.workspace import Workspace

_ISSUES_IN_DATA = 200


@tool(Arguments, read_only=True)
def lint_flow(box: Workspace, _: Arguments) -> ToolResult:
    """Check the saved draft against the language's rules. Each issue comes with its file, line and repair.
    Fix every error, and every warning unless the user asked for that very thing. apply_flow_edits with
    verify includes it.

    Example: {}
    """
    return lint_draft(box, box.flow.draft())


def lint_draft(box: Workspace, draft: Draft) -> ToolResult:
    return _report(
        "Lint", draft, box.runtime.lint(draft.definition, resolver=box.store, cancel=box.cancellation)
    )


@tool(Arguments, read_only=True)
def typecheck_flow(box: Workspace, _: Arguments) -> ToolResult:
    """Check the saved draft's types against its own declarations: misspelled ctx members, params, event and
    output ids, and wrong payloads. Plain JavaScript needs no annotations. apply_flow_edits with verify
    includes it.

    Example: {}
    """
    return typecheck_draft(box, box.flow.draft())


def typecheck_draft(box: Workspace, draft: Draft) -> ToolResult:
    return _report(
        "Typecheck",
        draft,
        box.runtime.typecheck(draft.definition, resolver=box.store, cancel=box.cancellation),
    )


def _report(check: str, draft: Draft, report: Report) -> ToolResult:
    errors = sum(issue.severity == "error" for issue in report.issues)
    warnings = len(report.issues) - errors
    if not draft.files:
        lines = [NO_FILES]
    elif not report.issues:
        lines = [f"{check} of revision {draft.revision} passed: no issues."]
    else:
        lines = [
            f"{check} of revision {draft.revision} {'FAILED' if errors else 'has warnings'}: "
            f"{counted(errors, 'error')}, {counted(warnings, 'warning')}.",
            *issue_lines(report.issues, draft.files),
            "Fix them with apply_flow_edits."
            if errors
            else "Fix each, unless the user asked for that very thing.",
        ]
    kept = sorted(report.issues, key=lambda issue: issue.severity != "error")[:_ISSUES_IN_DATA]
    return done(lines, revision=draft.revision, **Report(kept).to_dict(), issues_total=len(report.issues))

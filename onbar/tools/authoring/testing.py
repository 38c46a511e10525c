"""The draft's own tests."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from onbar.tools.arguments import Arguments
from onbar.tools.authoring.wording import require_runnable
from onbar.tools.registry import tool
from onbar.tools.results import ToolResult, clip, done
from onbar.tools.status import DraftStatus
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.testing.running import CaseResult, Markets

_TESTS_LISTED = 10
_DIFFERENCES_LISTED = 5


@tool(Arguments, read_only=True)
def test_flow(box: Workspace, _: Arguments) -> ToolResult:
    """Run the draft's tests, and get each event that is missing, unexpected or has another payload. A test is
    a file tests/NAME.json, made with apply_flow_edits: {"bars": [[time, open, high, low, close, volume], …],
    "params": {}, "expect": [{"event": "id", "time": "2024-03-11T09:35-04:00", "payload": {}}]}. expect lists
    every event; params and payload are optional. In place of bars, "data" names a market, and "from" and "to"
    may narrow it. Work expect out from what the user asked for, never from a run. Publishing needs the tests
    to pass.

    Example: {}
    """
    status = box.status()
    require_runnable(status)
    return run_draft_tests(box, status)


def offered_markets(box: Workspace) -> "Markets":
    return {name: partial(box.markets.bars, name) for name in box.markets.descriptions}


def run_draft_tests(box: Workspace, status: DraftStatus) -> ToolResult:
    from onbar.testing import run_tests

    draft = status.draft
    suite = run_tests(
        draft.definition,
        offered_markets(box),
        runtime=box.runtime,
        resolver=box.store,
        cancel=box.cancellation,
    )
    report = suite.to_dict()
    counts = ", ".join(f"{report[word]} {word}" for word in ("passed", "failed", "skipped") if report[word])
    troubled = sorted((test for test in suite.tests if test.status != "passed"), key=lambda test: test.status)
    return done(
        [
            f"Tests of revision {draft.revision}{'' if suite.ok else ' FAILED'}: {counts or 'none exist'}.",
            *(line for test in troubled[:_TESTS_LISTED] for line in _lines(test, draft.files)),
            f"… cut: {len(troubled) - _TESTS_LISTED} more tests." * (len(troubled) > _TESTS_LISTED),
            "" if suite.ok else "Fix the definition. Change a test only if the user's request changed it.",
        ],
        revision=draft.revision,
        **report,
    )


def _lines(test: "CaseResult", files: Mapping[str, str]) -> Iterator[str]:
    if test.problem:
        yield f"{clip(test.path)}: {test.status}: {clip(test.problem, 600)}"
        return
    for issue in test.issues(files[test.path], _DIFFERENCES_LISTED):
        yield f"{clip(issue.path)}:{issue.line}: {clip(issue.message, 600)}"
    if test.differences_total > _DIFFERENCES_LISTED:
        yield f"… cut: {test.differences_total - _DIFFERENCES_LISTED} more differences."

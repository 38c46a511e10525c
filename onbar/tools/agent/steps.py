"""One tool call of the model's: held to the guards, made, and shown to the user."""

import asyncio
from collections.abc import Callable
from typing import Any

from onbar.core.diagnostics import Diagnostic
from onbar.tools.agent.guards import FailedPatches, LintAttempts, Verification, with_checks
from onbar.tools.agent.progress import Progress
from onbar.tools.agent.revisions import SeenRevisions
from onbar.tools.authoring.wording import compact
from onbar.tools.results import ToolResult, clip, names
from onbar.tools.toolbox import Toolbox

_EDIT = "apply_flow_edits"
_SAVES = (_EDIT, "restore_revision")
_SHOWN_CHARACTERS = 2000


class GuardedTools:
    """The toolbox as the model sees it for one turn, with the guards applied."""

    def __init__(self, box: Toolbox, show: Callable[[Progress], None]) -> None:
        self.verification = Verification()
        self.seen = SeenRevisions(0, {})
        self.edited = False
        self.stuck_on: list[Diagnostic] = []
        self.proposed: set[tuple[str, int]] = set()
        self._box = box
        self._show = show
        self._lint_attempts = LintAttempts()
        self._failed_patches = FailedPatches()

    async def call(self, id: str, name: str, arguments: Any) -> ToolResult:
        about = {"id": id, "name": name}
        sent = clip(arguments, 300) if isinstance(arguments, str) else compact(arguments or {})
        self._show(Progress("tool_call", clip(name), about | {"arguments": sent}))
        if name not in _SAVES:
            return self._finish(about, arguments, await self._box.acall(name, arguments))
        arguments = self.seen.with_base(name, arguments)
        if name == _EDIT and (failure := self._failed_patches.earlier_failure(arguments)):
            self._show(
                Progress("guard", "A patch set that had failed was not applied again.", {"guard": "repeat"})
            )
            text = (
                "Not applied: this identical patch set has already failed. Call get_flow_files, and send a "
                f"different one. The earlier result was:\n{failure}"
            )
            return self._finish(about, arguments, ToolResult(False, text))
        edit = asyncio.ensure_future(self._box.acall(name, arguments))
        try:
            return await asyncio.shield(edit)
        finally:
            # Even a cancelled turn must learn whether its edit was saved, and say so.
            self._finish(about, arguments, await edit)

    def _finish(self, about: dict[str, str], arguments: Any, outcome: ToolResult) -> ToolResult:
        name, data = about["name"], outcome.data
        self.seen.record(name, arguments, outcome)
        for tool, part in with_checks(name, outcome):
            self.verification.record(tool, part, self._box.preview.market)
            self._failed_patches.record(tool, arguments, part, self._box.preview.market)
            if tool == "lint_flow" and part.ok:
                self.stuck_on = self._lint_attempts.record(part)
        is_saved = name in _SAVES and outcome.ok
        self.edited |= is_saved
        text = outcome.result
        shown = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
        self._show(Progress("tool_result", shown, about | {"ok": outcome.ok, "passed": _has_passed(outcome)}))
        if is_saved:
            facts = {key: data[key] for key in ("revision", "paths", "runnable")}
            self._show(
                Progress(
                    "files_updated",
                    f"Files updated: {names(data['paths'])} (revision {data['revision']})",
                    facts,
                )
            )
        elif name == "request_add_indicator" and outcome.ok:
            self.proposed.add((data["id"], data["version"]))
            approval = {key: data[key] for key in ("id", "version", "status", "reason")}
            self._show(
                Progress(
                    "proposal",
                    f"Indicator {data['id']}, version {data['version']}: {data['status']}",
                    approval,
                )
            )
        return outcome


def _has_passed(outcome: ToolResult) -> bool:
    """A check that finds errors is a call that worked, so `ok` alone does not say."""
    data = outcome.data
    has_failed = data.get("ok") is False or data.get("verified") is False
    return outcome.ok and not has_failed and data.get("status") not in ("failed", "invalid")

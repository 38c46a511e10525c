"""The current revision's preview, for the tools that read it."""

from typing import TYPE_CHECKING

from onbar.tools.authoring.wording import as_dicts, not_runnable
from onbar.tools.preview import Preview
from onbar.tools.results import Refusal
from onbar.tools.workspace import Workspace

if TYPE_CHECKING:
    from onbar.runtime import Result

WAIT_SECONDS = 30


def previewed(box: Workspace, seconds: float = WAIT_SECONDS) -> tuple[Preview, "Result"]:
    """Refuses where there is none, and never gives an earlier revision's."""
    preview = box.preview.wait(seconds, box.cancellation)
    if preview is None:
        revision = box.flow.state().revision
        raise Refusal(
            f"The preview of revision {revision} is still being calculated after {seconds:g} s. "
            "Call wait_for_preview with a larger timeoutMs.",
            revision=revision,
            status="calculating",
        )
    if preview.result is None:
        if preview.problem is None:
            lines = not_runnable(preview.revision, preview.issues, box.flow.draft(preview.revision).files)
        else:
            lines = [f"Revision {preview.revision} could not be calculated: {preview.problem}"]
        raise Refusal(
            "\n".join(["There is no preview.", *lines]),
            revision=preview.revision,
            status=preview.status,
            issues=as_dicts(preview.issues),
        )
    return preview, preview.result

"""An indicator that the user wrote into the code gets a card to approve, as the agent's proposals do."""

from dataclasses import replace

from onbar.core.diagnostics import Diagnostic
from onbar.tools import Preview, Toolbox

_RULE = "unapproved-indicator"


def propose_used_indicators(box: Toolbox, preview: Preview) -> None:
    if not any(issue.rule == _RULE for issue in preview.issues):
        return
    # A model gives its own reason, with request_add_indicator.
    if box.flow.revisions(limit=1, before=preview.revision + 1)[0].author == "agent":
        return
    status = box.status(preview.revision)
    places = {(issue.path, issue.line) for issue in status.approval_errors}
    pending = {(each.id, each.version) for each in box.flow.approvals() if each.status == "pending"}
    for use in box.flow.unapproved(status.manifest) if status.manifest else []:
        if use.version and (use.site.path, use.site.line) in places and (use.id, use.version) not in pending:
            box.flow.request_approval(use.id, use.version, f"{use.site.path}:{use.site.line} uses it.")


def for_the_user(issue: Diagnostic) -> Diagnostic:
    """The usual words of an unapproved indicator address a model."""
    if issue.rule != _RULE:
        return issue
    message = issue.message.replace("the user has", "you have", 1)
    return replace(issue, message=message, help="approve it on its card in the chat")

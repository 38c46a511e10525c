"""Whether a revision of the draft can run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from onbar.core.diagnostics import Diagnostic
from onbar.core.manifest import DependencyUse, Manifest
from onbar.store import Draft, Flow

if TYPE_CHECKING:
    from onbar.runtime import Derived


@dataclass(frozen=True)
class DraftStatus:
    draft: Draft
    entry: str | None
    roles: dict[str, str]
    manifest: Manifest | None
    """With derive errors, this holds only the declarations that loaded."""
    link_errors: list[Diagnostic]
    derive_errors: list[Diagnostic]
    approval_errors: list[Diagnostic]

    @property
    def issues(self) -> list[Diagnostic]:
        """Everything that keeps it from running."""
        return [*self.link_errors, *self.derive_errors, *self.approval_errors]

    @property
    def runnable(self) -> bool:
        return not self.issues


def examine(draft: Draft, derived: "Derived", flow: Flow) -> DraftStatus:
    linked = derived.linked
    errors = [issue for issue in derived.issues if issue.severity == "error"]
    unapproved = flow.unapproved(derived.manifest) if derived.manifest else []
    return DraftStatus(
        draft,
        linked.entry,
        dict(linked.roles),
        derived.manifest,
        link_errors=[issue for issue in errors if issue in linked.issues],
        derive_errors=[issue for issue in errors if issue not in linked.issues],
        # A dependency that is unpinned or missing has a derive error, and nothing to approve.
        approval_errors=[_needs_approval(use) for use in unapproved if use.alias in derived.dependencies],
    )


def _needs_approval(use: DependencyUse) -> Diagnostic:
    return Diagnostic.at(
        use.site,
        "unapproved-indicator",
        f'the user has not approved version {use.version} of the indicator "{use.id}"',
        f'ask with request_add_indicator: {{"id": "{use.id}", "version": {use.version}, "reason": "…"}}',
    )

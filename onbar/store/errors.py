"""What the store refuses."""

from onbar.core.diagnostics import Report
from onbar.core.errors import OnbarError
from onbar.core.merge import Merged


class StoreError(OnbarError):
    """The store cannot be opened, read or written. A write that raises it is whole or absent."""


class DiskFullError(StoreError):
    """The store has no room for the write."""


class StaleRevisionError(OnbarError):
    """Another writer saved first, so nothing was saved."""

    def __init__(self, base: int, current: int) -> None:
        super().__init__(base, current)
        self.base = base
        self.current = current

    def __str__(self) -> str:
        return (
            f"the draft is at revision {self.current}, not {self.base}, so nothing was saved; "
            "read it again and repeat the change"
        )


class MergeConflictError(OnbarError):
    """Two writers changed the same lines, so nothing was saved. `merged` has both sides."""

    def __init__(self, merged: Merged, revision: int) -> None:
        super().__init__(merged, revision)
        self.merged = merged
        self.revision = revision
        """The draft's revision, which is the base for saving the resolved files."""

    def __str__(self) -> str:
        paths = ", ".join(dict.fromkeys(conflict.path for conflict in self.merged.conflicts))
        return f"both sides changed the same lines of {paths}, so nothing was saved"


class InvalidDefinitionError(OnbarError):
    """The definition has errors, so it was not published. `report` lists them."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        errors = (str(issue) for issue in self.report.issues if issue.severity == "error")
        return "\n".join(["the definition has errors, so nothing was published", *errors])

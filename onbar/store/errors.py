"""What the store refuses."""

from onbar.core.diagnostics import Report
from onbar.core.errors import OnbarError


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


class InvalidDefinitionError(OnbarError):
    """The definition has errors, so it was not published. `report` lists them."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        errors = (str(issue) for issue in self.report.issues if issue.severity == "error")
        return "\n".join(["the definition has errors, so nothing was published", *errors])

"""Where a runtime finds the definitions that others depend on."""

from typing import Protocol

from onbar.core.definition import Definition


class Resolver(Protocol):
    """A library of published versions. The built-in indicators are always there, and come first."""

    def resolve(self, id: str, version: int) -> Definition | None:
        """That version's files, which must never change, or None."""

    def latest_version(self, id: str) -> int | None:
        """The highest version, or None for an unknown id."""

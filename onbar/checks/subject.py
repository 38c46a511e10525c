"""What the lint rules look at."""

from collections.abc import Mapping
from dataclasses import dataclass

from onbar.core.diagnostics import Diagnostic
from onbar.core.manifest import Manifest
from onbar.core.resolver import Resolver
from onbar.linker import Linked


@dataclass(frozen=True)
class Subject:
    linked: Linked
    manifest: Manifest | None
    """Partial where there are derive errors; None if nothing ran."""
    derive_issues: list[Diagnostic]
    dependencies: Mapping[str, Manifest]
    """By alias."""
    resolver: Resolver
    """With the built-in indicators."""
    room_bytes: int | None = None
    """What is left of Limits.host_mb for the analysis."""

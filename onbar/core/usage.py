"""What one call used, as a host's `on_usage` gets it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

CallKind = Literal[
    "run",
    "scan",
    "stream",
    "push",
    "explain",
    "derive",
    "lint",
    "typecheck",
    "check",
    "names",
    "paint",
    "agent",
]


@dataclass(frozen=True, kw_only=True)
class Usage:
    """It holds nothing that a definition or a user wrote."""

    kind: CallKind
    tenant: str | None
    status: str
    """That of the result or the reply; or "busy", "quota", "cancelled" or "error" for a call that raised."""
    bars: int = 0
    """Those that the engine processed, with any before a window."""
    seconds: float = 0
    waited_seconds: float = 0
    """The part of `seconds` that was spent in the queue."""
    cpu_seconds: float = 0
    """Of every worker: the parser, the typechecker, the definition and its dependencies."""
    host_cpu_seconds: float = 0
    model: str | None = None
    input_tokens: int = 0
    """With those that were read from, or written to, the provider's cache."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

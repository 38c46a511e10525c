"""What a worker holds before its first call."""

from dataclasses import dataclass, field

from onbar.core.engines import EngineName


@dataclass(frozen=True)
class Image:
    """A trusted script, which QuickJS workers inherit from their warm parent, and V8 workers load at start.

    Its value is the entry function `(operation, argument, host, data) => string`.
    """

    name: str
    source: str = field(repr=False)
    engine: EngineName = "quickjs"
    memory_mb: int = 128
    """What a V8 worker's heap is sized for, which V8 must know when it starts."""

"""What a worker holds before its first call."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Image:
    """A trusted script, evaluated once and inherited by every worker forked for it.

    Its value is the entry function `(operation, argument, host) => string`.
    """

    name: str
    source: str = field(repr=False)

"""What one definition may use."""

import math
from dataclasses import dataclass, fields

from onbar.core.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Passing a limit is a quick failure that names its field, as in "Limits.memory_mb"."""

    files: int = 64
    source_kb: int = 512
    link_seconds: float = 30
    typecheck_seconds: float = 30
    execution_seconds: float = 2
    """Processor time for the top level, or for any 1,000 consecutive bars."""
    run_seconds: float = 300
    """Time on the clock for a whole batch run."""
    memory_mb: int = 128
    events: int = 250_000
    items: int = 250_000
    result_mb: int = 128
    """Events and drawn items together."""
    series_mb: int = 1024
    """What outputs hold for each bar: 8 bytes a number, and 1 to 4 a color."""
    host_mb: int | None = None
    """All else that the host holds for a call: syntax trees, manifests, dependencies' rows and `accum`."""
    remembered_keys: int = 100_000
    """`oncePer` tuples, and keys of ended items; the oldest are forgotten."""
    label_chars: int = 120
    subtitle_chars: int = 500
    key_chars: int = 256
    payload_bytes: int = 4096
    """The size of an event's payload as JSON. It also bounds an item's `data`."""
    record_kb: int = 256
    """One record of a layer."""
    paint_commands: int = 100_000
    """Shapes, and points of paths, in one frame of a layer."""
    log_lines: int = 1000
    log_chars: int = 1000
    declarations: int = 256
    """Params, events, outputs, `use` calls, and one event's payload fields: so many of each."""
    sessions: int = 32
    timeframes: int = 16
    symbols: int = 16
    ta_instances: int = 256
    dependencies: int = 32
    dependency_depth: int = 8

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            whole = field.type is not float
            is_number = isinstance(value, int if whole else (int, float)) and not isinstance(value, bool)
            if not is_number or not 0 < value < math.inf:
                wanted = "whole number" if whole else "number"
                raise UsageError(f"Limits.{field.name} must be a positive {wanted}, not {value!r}")

    @property
    def host_bytes(self) -> int:
        """By default `host_mb` is 256, and grows with the limits whose contents it has to hold."""
        return (self.host_mb or max(256, 2 * self.memory_mb, self.source_kb // 2)) << 20

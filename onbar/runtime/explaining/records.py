"""What a replay gives back. Times are epoch milliseconds, and daily bars carry their trading date too."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from onbar.core.diagnostics import Diagnostic, Notice
from onbar.runtime.result import Event, Failure, Log, Status

Outcome = Literal["emitted", "suppressed", "warmup", "not_reached", "failed"]


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.to_dict() if hasattr(value, "to_dict") else value


class _Record:
    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data."""
        found = {each.name: _plain(getattr(self, each.name)) for each in fields(self) if each.repr}  # type: ignore[arg-type]
        if found.get("trading_date", "") is None:
            del found["trading_date"]
        return found


@dataclass
class Value(_Record):
    source: str
    value: Any
    """Plain data, cut short if it is large. What JSON lacks is text, such as "NaN" or "undefined"."""
    text: str = field(repr=False)
    """As a log line would show it."""


@dataclass
class Condition(_Record):
    path: str
    line: int
    column: int
    source: str
    result: bool
    values: list[Value]


@dataclass
class EventOutcome(_Record):
    event: str
    outcome: Outcome
    blocked_by: Condition | None = None
    """For "not_reached", unless no condition stands between onBar and an emit of this event."""
    decided_by: list[Condition] = field(default_factory=list)
    """The conditions on the way to the emit, in order. Those that `blocked_by` decided come after it."""
    emits: list[Event] = field(default_factory=list)
    once_per: list[str] | None = None
    """For "suppressed", the payload fields whose values were seen before."""


@dataclass(kw_only=True)
class _Replayed(_Record):
    status: Status = "ok"
    issues: list[Diagnostic] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    """Of the bars that were asked about, or what ended the run before them."""
    warnings: list[Notice] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """As a result's. Dicts leave it out, so that equal questions get equal answers."""


@dataclass
class Explanation(_Replayed):
    """One bar."""

    bar_time: int
    bar_index: int
    trading_date: str | None
    is_warmup: bool = False
    events: list[EventOutcome] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    conditions_dropped: int = 0
    series: list[Value] = field(default_factory=list)
    """Each declared series' value on this bar. The `source` is its id."""
    logs: list[Log] = field(default_factory=list)
    logs_dropped: int = 0


@dataclass
class Step(_Record):
    path: str
    line: int
    column: int
    source: str
    needs: bool
    """The result that lets a bar pass, which is false for an early return."""
    reached: int = 0
    passed: int = 0


@dataclass
class NearMiss(_Record):
    """A bar, and the step at which it was turned away."""

    bar_time: int
    trading_date: str | None
    path: str
    line: int
    source: str


@dataclass
class EventFunnel(_Record):
    event: str
    steps: list[Step]
    near_misses: list[NearMiss]
    """The latest first."""
    emitted: int = 0
    suppressed: int = 0
    """These two count calls, where the steps count bars."""


@dataclass
class Funnel(_Replayed):
    funnel: list[EventFunnel] = field(default_factory=list)
    bars: int = 0
    """How many were counted. The warm-up is not."""


@dataclass
class ProbeRow(_Record):
    bar_time: int
    trading_date: str | None
    value: Any
    error: str | None
    text: str = field(repr=False)


@dataclass
class Probe(_Replayed):
    expression: str
    rows: list[ProbeRow] = field(default_factory=list)


@dataclass
class LogRange(_Replayed):
    logs: list[Log] = field(default_factory=list)
    logs_dropped: int = 0
    resume_at: int | None = None
    """If lines were dropped, the `start` from which to read on. The lines of that bar are left for then."""

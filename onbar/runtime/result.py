"""What a run gives back. Times are epoch milliseconds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, FailureKind, Notice
from onbar.core.manifest import Manifest, ParamValue
from onbar.market import Bars
from onbar.runtime.event import Event as Event
from onbar.runtime.event import Fields
from onbar.runtime.per_bar import BarColors

if TYPE_CHECKING:
    import pandas as pd

Status = Literal["ok", "invalid", "failed"]


@dataclass
class Failure(Fields):
    """Everything that went wrong at one place. The bar is the first, or None while the files load."""

    kind: FailureKind
    message: str
    path: str
    line: int
    column: int = 1
    bar_index: int | None = None
    bar_time: int | None = None
    count: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.kind}: {self.message}"


@dataclass
class Log(Fields):
    """The bar is None for a line logged while the files load."""

    bar_index: int | None
    bar_time: int | None
    message: str


@dataclass(repr=False, eq=False, kw_only=True)
class Result:
    status: Status
    definition: Definition
    market: Bars
    """The bars that were processed, warm-up included. A series has one value for each."""
    manifest: Manifest | None = None
    params: dict[str, ParamValue] = field(default_factory=dict)
    warmup_bars: int = 0
    """How many of the bars were warm-up, whose events are left out."""
    events: list[Event] = field(default_factory=list)
    emits_by_event: dict[str, int] = field(default_factory=dict)
    suppressed_by_event: dict[str, int] = field(default_factory=dict)
    dropped_by_event: dict[str, int] = field(default_factory=dict)
    """The emits that are left out, since they fell in the warm-up or before the window."""
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By id: `kind`, and `items` or what it has for each bar. docs/drawings.md has the form of each kind."""
    dependencies: list[dict[str, Any]] = field(default_factory=list)
    issues: list[Diagnostic] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    logs: list[Log] = field(default_factory=list)
    logs_dropped: int = 0
    accum: dict[str, Any] = field(default_factory=dict)
    usage: dict[str, Any] = field(default_factory=dict)

    def _defer(self, name: str, make: Callable[["Result"], Any]) -> None:
        """That field is made when it is first read. Two threads may call `make` at once."""
        del vars(self)[name]
        vars(self).setdefault("_deferred", {})[name] = make

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            deferred = vars(self).get("_deferred", {})
            if make := deferred.get(name):
                vars(self).setdefault(name, make(self))
                deferred.pop(name, None)
            return object.__getattribute__(self, name)

    def __getstate__(self) -> dict[str, Any]:
        made = {name: getattr(self, name) for name in list(vars(self).get("_deferred", ()))}
        return made | {name: value for name, value in vars(self).items() if name != "_deferred"}

    @property
    def bars(self) -> int:
        return len(self.market)

    @property
    def events_total(self) -> int:
        return len(self.events) if "events" in vars(self) else sum(self.emits_by_event.values())

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data."""
        # Reading a stream's accum can add a warning.
        accum = self.accum
        return {
            "status": self.status,
            "bars": self.bars,
            "warmup_bars": self.warmup_bars,
            "market": {
                "symbol": self.market.symbol,
                "timeframe": self.market.timeframe,
                "synthetic": self.market.synthetic,
            },
            "params": dict(self.params),
            "events": [event.to_dict() for event in self.events],
            "events_total": self.events_total,
            "emits_by_event": dict(self.emits_by_event),
            "suppressed_by_event": dict(self.suppressed_by_event),
            "outputs": {id: _plain_output(output) for id, output in self.outputs.items()},
            "dependencies": list(self.dependencies),
            "issues": [issue.to_dict() for issue in self.issues],
            "warnings": [warning.to_dict() for warning in self.warnings],
            "failures": [failure.to_dict() for failure in self.failures],
            "logs": [log.to_dict() for log in self.logs],
            "logs_dropped": self.logs_dropped,
            "accum": accum,
            "usage": dict(self.usage),
        }

    def events_frame(self) -> "pd.DataFrame":
        """One row an event, indexed by `known_at`, with a column for each payload field."""
        from onbar.runtime.export import events_frame

        return events_frame(self.events, self.manifest)

    def series_frame(self, *, colors: bool = False) -> "pd.DataFrame":
        """One column a line or histogram, and `ID.open` to `ID.close` for a candle, indexed by `known_at`.

        With `colors`, an output that colors its bars adds the categorical column `ID.color`.
        """
        import pandas as pd

        index = pd.DatetimeIndex(self.market.close_time.astype("datetime64[ms]"), tz="UTC", name="known_at")
        columns: dict[str, Any] = {}
        for id, output in self.outputs.items():
            for name, part in output.items():
                if isinstance(part, np.ndarray):
                    columns[id if name == "values" else f"{id}.{name}"] = part
                elif colors and isinstance(part, BarColors):
                    codes = part.codes.astype(np.int32) - 1
                    names = pd.Index([color for color in part.palette if color])
                    columns[f"{id}.color"] = pd.Categorical.from_codes(codes, names)
        return pd.DataFrame(columns, index=index, copy=True)

    def to_html(self, **options: Any) -> str:
        """The run on a chart, as one offline page. `onbar.chart.page.render_html` has the options."""
        from onbar.chart.page import render_html

        return render_html(self, **options)

    def _repr_html_(self) -> str:
        from onbar.chart.page import render_inline

        return render_inline(self)

    def __repr__(self) -> str:
        counts: dict[str, list[Any]] = {
            "issues": self.issues,
            "failures": self.failures,
            "warnings": self.warnings,
        }
        trouble = "".join(f", {len(found)} {name}" for name, found in counts.items() if found)
        return f"<Result {self.status}: {self.bars:,} bars, {self.events_total:,} events{trouble}>"


def _plain_output(output: dict[str, Any]) -> dict[str, Any]:
    return {name: part if name == "kind" else _plain_list(part) for name, part in output.items()}


def _plain_list(part: Any) -> list[Any]:
    if not isinstance(part, np.ndarray):
        return list(part)
    values = part.astype(object)
    values[np.isnan(part)] = None
    plain: list[Any] = values.tolist()
    return plain

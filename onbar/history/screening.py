"""Which symbols of a watchlist fired in their last bars."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from onbar.core.diagnostics import Notice
from onbar.core.errors import OnbarError, UsageError
from onbar.core.manifest import ParamValue
from onbar.history.jobs import DataFile
from onbar.history.sweeping import DataSource, DefinitionSource
from onbar.linker import load
from onbar.market import Bars
from onbar.market.presets import preset_symbols
from onbar.market.timeframe import format_time
from onbar.runtime import Event, Runtime, default_runtime
from onbar.runtime.others import Others

NamedLoader = tuple[str, Callable[[], Bars]]
"""A name, and the function that fetches those bars. If it fails, only that market does."""


@dataclass
class Screened:
    """One market's answer. Unless its status is "ok", having no events does not mean that it was quiet."""

    data: str
    status: str
    """A run's, or "error": there was no run."""
    problem: str | None = None
    symbol: str | None = None
    end: int | None = None
    """When its last bar closed."""
    bars_ago: int | None = None
    """Since its latest event; 0 is the last bar."""
    events: list[Event] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            name: [each.to_dict() for each in value] if isinstance(value, list) else value
            for name, value in vars(self).items()
        }


def screen(
    definition: DefinitionSource,
    data: Iterable[DataSource | NamedLoader],
    params: Mapping[str, ParamValue] | None = None,
    *,
    within: int = 1,
    others: Others | None = None,
    runtime: Runtime | None = None,
) -> list[Screened]:
    """The events of each market's last `within` bars, as a run over all its bars gives them."""
    if type(within) is not int or within < 1:
        raise UsageError(f"within must be a whole number of bars, at least 1, not {within!r}")
    if isinstance(data, str | Bars) or not isinstance(data, Iterable):
        raise UsageError("screen takes a list of files or Bars, one for each market")
    runtime, files = runtime or default_runtime(), load(definition)
    derived = runtime.derive(files, params)
    if derived.manifest is not None and derived.manifest.kind != "flow":
        raise UsageError(f'"{files.name}" is an indicator, which has no events to screen for')

    def answer(name: str, read: Callable[[], Bars]) -> Screened:
        try:
            bars = read()
            start = int(bars.time[-within]) if within < len(bars) else None
            given = {**(preset_symbols(bars) if bars.synthetic else {}), **(others or {})}
            result = runtime.run(files, bars, params, start=start, others=given)
        except OnbarError as error:
            return Screened(name, "error", str(error))
        found = Screened(name, result.status, symbol=bars.symbol)
        # An event that does not come in the last few bars is an answer, not a cause for a warning.
        found.warnings = [each for each in result.warnings if each.code != "emit_never_reached"]
        found.end = int(bars.close_time[-1]) if len(bars) else None
        # A window counts its bars from where its warm-up begins.
        found.events = [
            replace(each, bar_index=int(np.searchsorted(bars.time, each.bar_time))) for each in result.events
        ]
        if found.events:
            found.bars_ago = len(bars) - 1 - found.events[-1].bar_index
        problems: list[Any] = [*result.failures, *(i for i in result.issues if i.severity == "error")]
        if problems:
            first = problems[0]
            found.problem = (
                f"{first.path}:{first.line}: " if first.path and first.line else ""
            ) + first.message
        return found

    answers = [answer(*_loader(each)) for each in data]
    latest = max((each.end for each in answers if each.end is not None), default=0)
    for each in answers:
        if each.end is not None and each.end < latest:
            message = (
                f"its bars end at {format_time(each.end)}, and another market's at {format_time(latest)}"
            )
            each.warnings.append(Notice("ends_earlier", message))
    return answers


def _loader(source: DataSource | NamedLoader) -> NamedLoader:
    if isinstance(source, tuple):
        return source
    if isinstance(source, Bars):
        return source.symbol, lambda: source
    file = source if isinstance(source, DataFile) else DataFile(source)
    return str(file.path), file.read

"""One job of a sweep, and how any worker runs it: a process on this machine, or a Dask worker."""

import os
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from onbar.core.definition import Definition
from onbar.core.diagnostics import Diagnostic, Notice
from onbar.core.engines import EngineName
from onbar.core.errors import OnbarError
from onbar.core.limits import Limits
from onbar.core.manifest import ParamValue
from onbar.core.resolver import Resolver
from onbar.market import Bars
from onbar.market.presets import preset_symbols
from onbar.market.read import read_file
from onbar.market.reading.options import Options
from onbar.runtime import Event, Failure, Result, Runtime
from onbar.runtime.window import Window

_FILES_KEPT = 2
_MOST_FIGURES = 32
_ANY_NUMBER_OF_THREADS = 1024


@dataclass(frozen=True)
class _File:
    path: str | os.PathLike[str]


# A dataclass takes the fields of its last base first, so the path comes before the options.
@dataclass(frozen=True)
class DataFile(Options, _File):
    """A file that workers read for themselves, with the options of `read_bars`."""

    def read(self) -> Bars:
        return read_file(self.path, self)


@dataclass(frozen=True)
class JobResult:
    definition: str
    data: str
    params: dict[str, ParamValue]
    """The values in force, or those asked for if the run did not begin."""
    status: str
    """A run's, or "error": there was no run, and `error` says why."""
    error: str | None = None
    symbol: str | None = None
    timeframe: str | None = None
    bars: int = 0
    events_total: int = 0
    emits_by_event: dict[str, int] = field(default_factory=dict)
    accum: dict[str, float] = field(default_factory=dict)
    """The first 32 numbers at the top level of the final `ctx.accum`."""
    events: list[Event] | None = field(default=None, repr=False)
    """Only with `keep_events`."""
    issues: list[Diagnostic] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    usage: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            name: [each.to_dict() for each in value] if isinstance(value, list) else value
            for name, value in vars(self).items()
        }


class Dependencies:
    """A resolver that remembers what another answered, so that workers need no store."""

    def __init__(self, source: Resolver | None) -> None:
        self._source = source
        self._definitions: dict[tuple[str, int], Definition | None] = {}
        self._latest: dict[str, int | None] = {}

    def resolve(self, id: str, version: int) -> Definition | None:
        if self._source is not None and (id, version) not in self._definitions:
            self._definitions[id, version] = self._source.resolve(id, version)
        return self._definitions.get((id, version))

    def latest_version(self, id: str) -> int | None:
        if self._source is not None and id not in self._latest:
            self._latest[id] = self._source.latest_version(id)
        return self._latest.get(id)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_source": None}


@dataclass(frozen=True)
class Settings:
    """What the jobs of one sweep share."""

    sweep_id: str
    limits: Limits
    require_isolation: bool
    window: Window
    keep_events: bool
    engine: EngineName = "quickjs"
    others: dict[str, DataFile | Bars] = field(default_factory=dict)
    tick_size: float | None = None


@dataclass(frozen=True)
class Job:
    definition_name: str
    definition: Definition
    dependencies: Dependencies
    data_name: str
    data: DataFile | Bars
    params: dict[str, ParamValue]
    settings: Settings

    def error(self, message: str) -> JobResult:
        return JobResult(self.definition_name, self.data_name, _plain(self.params), "error", message)


_lock = threading.Lock()
_runtimes: dict[tuple[Limits, bool, EngineName], Runtime] = {}
_files: OrderedDict[tuple[str, DataFile], Bars] = OrderedDict()


def run_job(job: Job) -> JobResult:
    """Never raises, so that one job spoils no other."""
    settings = job.settings
    try:
        runtime, bars = _runtime(settings), _bars(job.data, settings)
        others = {symbol: partial(_bars, data, settings) for symbol, data in settings.others.items()}
        result = runtime.run(
            job.definition,
            bars,
            job.params,
            start=settings.window.start,
            end=settings.window.end,
            warmup=settings.window.warmup,
            resolver=job.dependencies,
            others={**(preset_symbols(bars) if bars.synthetic else {}), **others},
            tick_size=settings.tick_size,
        )
    except OnbarError as error:
        return job.error(str(error))
    except Exception as error:
        return job.error(f"{type(error).__name__}: {error}")
    return _summary(job, bars, result)


def release(sweep_id: str) -> None:
    """Lets a worker that outlives a sweep drop its bars."""
    with _lock:
        for key in [key for key in _files if key[0] == sweep_id]:
            del _files[key]


def _runtime(settings: Settings) -> Runtime:
    key = (settings.limits, settings.require_isolation, settings.engine)
    with _lock:
        if key not in _runtimes:
            # Whoever calls decides how many jobs run at once.
            _runtimes[key] = Runtime(key[0], _ANY_NUMBER_OF_THREADS, require_isolation=key[1], engine=key[2])
        return _runtimes[key]


def _bars(data: DataFile | Bars, settings: Settings) -> Bars:
    if isinstance(data, Bars):
        return data
    # The sweep is part of the key, since the file may have changed by the next one.
    key = (settings.sweep_id, data)
    with _lock:
        bars = _files.get(key)
    if bars is None:
        bars = data.read()
    with _lock:
        _files[key] = bars
        _files.move_to_end(key)
        while len(_files) > _FILES_KEPT + len(settings.others):
            _files.popitem(last=False)
    return bars


def _summary(job: Job, bars: Bars, result: Result) -> JobResult:
    figures = [(name, value) for name, value in result.accum.items() if type(value) in (int, float)]
    return JobResult(
        job.definition_name,
        job.data_name,
        _plain(result.params or job.params),
        result.status,
        symbol=bars.symbol,
        timeframe=bars.timeframe,
        bars=result.bars,
        events_total=result.events_total,
        emits_by_event=dict(result.emits_by_event),
        accum=dict(figures[:_MOST_FIGURES]),
        events=list(result.events) if job.settings.keep_events else None,
        issues=list(result.issues),
        failures=list(result.failures),
        warnings=list(result.warnings),
        usage=dict(result.usage),
    )


def _plain(params: dict[str, ParamValue]) -> dict[str, ParamValue]:
    return {name: str(value) if isinstance(value, str) else value for name, value in params.items()}

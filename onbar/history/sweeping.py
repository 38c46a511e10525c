"""Runs every definition on every data file with every combination of params."""

import itertools
import math
import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from onbar.core.definition import Definition
from onbar.core.diagnostics import did_you_mean
from onbar.core.engines import EngineName, check_engine
from onbar.core.errors import UsageError
from onbar.core.limits import Limits
from onbar.core.manifest import Manifest, ParamValue
from onbar.core.resolver import Resolver
from onbar.history import tables
from onbar.history.cluster import DaskWorkers
from onbar.history.job_table import JobTable
from onbar.history.jobs import DataFile, Dependencies, Job, JobResult, Settings
from onbar.history.local import LocalWorkers, processors
from onbar.linker import load
from onbar.market import Bars
from onbar.market.columns import checked_tick_size
from onbar.runtime import Runtime
from onbar.runtime.window import Time, WarmupMode, Window
from onbar.sandbox import Cancellation, require_engine

if TYPE_CHECKING:
    import pandas as pd

DefinitionSource = Definition | Mapping[str, str] | str | os.PathLike[str]
DataSource = DataFile | Bars | str | os.PathLike[str]
Grid = dict[str, list[ParamValue]]
_MOST_JOBS = 1_000_000


@dataclass(frozen=True)
class Sweep:
    jobs: list[JobResult]
    """By definition, then data, then params, each in the order given."""

    @property
    def ok(self) -> bool:
        return all(job.status == "ok" for job in self.jobs)

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "jobs": [job.to_dict() for job in self.jobs]}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each job, with columns such as `params.minutes`, `events.or_break` and `accum.wins`."""
        table = JobTable(self.jobs)
        return tables.frame(table.columns, [table.row(job) for job in self.jobs])

    def write(self, path: str | os.PathLike[str]) -> None:
        """The frame as .csv or .parquet, or the jobs as .json."""
        table = JobTable(self.jobs)
        tables.write(path, "jobs", table.columns, self.jobs, table.row)


def sweep(
    definitions: DefinitionSource | Iterable[DefinitionSource],
    data: DataSource | Iterable[DataSource],
    params: Mapping[str, ParamValue | Iterable[ParamValue]] | None = None,
    *,
    start: Time | None = None,
    end: Time | None = None,
    warmup: WarmupMode = "all",
    others: Mapping[str, DataSource] | None = None,
    tick_size: float | None = None,
    workers: int | None = None,
    dask: Any = None,
    limits: Limits | None = None,
    require_isolation: bool = False,
    engine: EngineName = "quickjs",
    resolver: Resolver | None = None,
    keep_events: bool = False,
    progress: Callable[[int, int], object] | None = None,
    cancel: Cancellation | None = None,
) -> Sweep:
    """Whatever goes wrong in a job is in that job's result.

    params    The values to try for each. A definition takes only the params that it declares.
    others    The other symbols that definitions use, the same for every job.
    workers   How many local processes; by default one for each core.
    dask      A scheduler's address, or a `distributed.Client`. Its workers always require the jail.
    engine    As for a Runtime. With Dask, it is the cluster's workers that need the extra `v8`.
    progress  Called with the jobs done and their total, on this thread.
    """
    (require_engine if dask is None else check_engine)(engine)
    if workers is not None and (type(workers) is not int or workers < 1):
        raise UsageError(f"workers must be a whole number of at least 1, not {workers!r}")
    if workers is not None and dask is not None:
        raise UsageError("give workers or a Dask cluster, not both: a cluster has its own workers")
    loaded = [load(each) for each in _several(definitions, "definition", Definition | Mapping)]
    named = _distinct([each.name for each in loaded], loaded)
    sources = _sources(_several(data, "data file", DataFile | Bars))
    grid = _grid(params)
    most = len(named) * len(sources) * math.prod(map(len, grid.values()))
    if most > _MOST_JOBS:
        raise UsageError(f"that makes {most:,} jobs, and a sweep takes at most {_MOST_JOBS:,}")
    is_jailed = require_isolation or dask is not None
    window = Window.of(start, end, warmup)
    settings = Settings(uuid.uuid4().hex, limits or Limits(), is_jailed, window, keep_events, engine)
    settings = replace(settings, others=_others(others), tick_size=checked_tick_size(tick_size))
    pool = LocalWorkers(min(workers or processors(), most)) if dask is None else DaskWorkers(dask)
    # A cluster's client need not have the extra.
    planner: EngineName = engine if dask is None else "quickjs"
    with (
        closing(pool),
        Runtime(settings.limits, 1, require_isolation=require_isolation, engine=planner) as runtime,
    ):
        jobs = _plan(named, sources, grid, settings, runtime, resolver, cancel)
        results: dict[int, JobResult] = {}
        if progress:
            progress(0, len(jobs))
        for index, result in pool.run(jobs, cancel):
            results[index] = result
            if progress:
                progress(len(results), len(jobs))
    return Sweep([results[index] for index in range(len(jobs))])


def _plan(
    definitions: dict[str, Definition],
    sources: dict[str, DataFile | Bars],
    grid: Grid,
    settings: Settings,
    runtime: Runtime,
    resolver: Resolver | None,
    cancel: Cancellation | None,
) -> list[Job]:
    jobs = []
    manifests: list[Manifest | None] = []
    for name, definition in definitions.items():
        dependencies = Dependencies(resolver)
        derived = runtime.derive(definition, resolver=dependencies, cancel=cancel)
        manifest = derived.manifest if derived.ok else None
        manifests.append(manifest)
        own = {id: values for id, values in grid.items() if manifest is None or id in manifest.params}
        for (data_name, data), values in itertools.product(sources.items(), itertools.product(*own.values())):
            params = dict(zip(own, values, strict=True))
            jobs.append(Job(name, definition, dependencies, data_name, data, params, settings))
    declared = [id for manifest in manifests if manifest for id in manifest.params]
    for id in grid:
        # What an invalid definition declares is unknown, and its own errors matter more.
        if id not in declared and all(manifests):
            repair = did_you_mean(id, declared) or f"declared: {', '.join(dict.fromkeys(declared)) or 'none'}"
            raise UsageError(f'no definition in the sweep has a param "{id}"; {repair}')
    return jobs


def _several(given: Any, what: str, single: Any) -> list[Any]:
    is_one = isinstance(given, str | os.PathLike | single) or not isinstance(given, Iterable)
    found = [given] if is_one else list(given)
    if not found:
        raise UsageError(f"a sweep needs at least one {what}")
    return found


def _distinct(names: list[str], values: list[Any]) -> dict[str, Any]:
    """Numbers the names that occur more than once."""
    counts = Counter(names)
    return {
        name if counts[name] == 1 else f"{name} #{number}": value
        for number, (name, value) in enumerate(zip(names, values, strict=True), 1)
    }


def _sources(given: list[Any]) -> dict[str, DataFile | Bars]:
    sources = [DataFile(each) if isinstance(each, str | os.PathLike) else each for each in given]
    for source in sources:
        if not isinstance(source, DataFile | Bars):
            raise UsageError(f"a sweep's data are paths, DataFiles or Bars, not {type(source).__name__}")
    names = [
        f"{each.symbol or 'bars'} {each.timeframe}" if isinstance(each, Bars) else os.fspath(each.path)
        for each in sources
    ]
    return _distinct(names, [each if isinstance(each, Bars) else _for_workers(each) for each in sources])


def _others(given: Mapping[str, DataSource] | None) -> dict[str, DataFile | Bars]:
    if not isinstance(given, Mapping | None):
        raise UsageError(f'others maps symbols to data, as in {{"SPY": "spy.csv"}}, not {given!r:.100}')
    given = given or {}
    return dict(zip(given, _sources(list(given.values())).values(), strict=True))


def _for_workers(file: DataFile) -> DataFile:
    """A worker has another current folder. A path that is not here may be on its machine, and is left be."""
    path = os.fspath(file.path)
    if path == "-":
        raise UsageError("a sweep's workers read their own data, so it cannot come from standard input")
    return replace(file, path=str(Path(path).absolute()) if os.path.lexists(path) else path)


def _grid(params: Mapping[str, Any] | None) -> Grid:
    if params is not None and not isinstance(params, Mapping):
        raise UsageError(f'params maps ids to values, as in {{"minutes": [15, 30]}}, not {params!r:.100}')
    grid = {}
    for id, values in (params or {}).items():
        several = _several(values, f'value for the param "{id}"', bytes)
        # numpy's scalars, as from arange, become Python's.
        grid[id] = [value.item() if hasattr(value, "item") else value for value in several]
        for value in grid[id]:
            if not isinstance(value, ParamValue):
                raise UsageError(f'the param "{id}" takes numbers, booleans or text, not {value!r:.100}')
    return grid

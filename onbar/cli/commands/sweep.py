"""`onbar sweep`: runs definitions on many files with many params, and compares them."""

import csv
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.data_options import ReadingFlags, load_preset
from onbar.cli.many_markets import FilesOption, PresetsOption, exit_unless_ok, expanded
from onbar.cli.option_groups import with_option_groups
from onbar.cli.other_symbols import WithOption, resolve_others
from onbar.cli.provider_options import LastOption, OnOptions, fetch_market, refuse_unused_last
from onbar.cli.run_options import (
    EngineOption,
    FromOption,
    ToOption,
    WarmupOption,
    parse_settings,
    parse_window,
)
from onbar.cli.store_options import LazyResolver, StoreOption, TenantOption
from onbar.cli.tables import print_table
from onbar.cli.terminal import (
    JsonOption,
    console,
    print_error,
    print_json,
    print_warning,
)
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.history import Sweep
    from onbar.runtime import ParamText


def register(app: typer.Typer) -> None:
    app.command()(sweep)


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


@with_option_groups
def sweep(
    definitions: Annotated[list[str], typer.Argument(metavar="DEF...", help="Folders, or .js or .ts files.")],
    settings: Annotated[
        list[str] | None,
        _option("--set", "KEY=A,B,C", 'Values to try. Quote one that holds a comma: k="a,b",c'),
    ] = None,
    files: FilesOption = None,
    markets: PresetsOption = None,
    on: OnOptions = None,
    last: LastOption = None,
    others: WithOption = None,
    from_: FromOption = None,
    to: ToOption = None,
    warmup: WarmupOption = "all",
    workers: Annotated[int | None, _option("--workers", "N", "Local processes. Default: one a core.")] = None,
    dask: Annotated[str | None, _option("--dask", "ADDRESS", "Run on this Dask scheduler's workers.")] = None,
    out: Annotated[
        str | None, _option("--out", "FILE", "Write the table to a .csv, .json or .parquet file.")
    ] = None,
    keep_events: Annotated[
        bool, typer.Option("--events", help="With --json, give each job's events too.")
    ] = False,
    *,
    reading: ReadingFlags,
    engine: EngineOption = "quickjs",
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run each definition on each file with each combination of params, on all cores or a cluster."""
    from onbar import history
    from onbar.core.paths import EXTENSIONS
    from onbar.market import DEFAULT_PRESET
    from onbar.runtime.export import check_destination

    if keep_events and not as_json:
        raise UsageError("--events needs --json")
    paths = [path for pattern in files or [] for path in expanded(pattern)]
    if files:
        # The shell turns `--data *.csv` into one value for the option, and arguments.
        spilled = [each for each in definitions if os.path.isfile(each) and not each.endswith(EXTENSIONS)]  # noqa: PTH113
        paths, definitions = paths + spilled, [each for each in definitions if each not in spilled]
    if out is not None and str(check_destination(out).resolve()) in map(os.path.realpath, paths):
        raise UsageError(f"--out would overwrite the data in {out}; choose another name")
    options = reading.options()
    if not paths:
        reading.refuse_without_file(has_provider=bool(on))
    if not on and not others:
        refuse_unused_last(last)
    data: list[Any] = [history.DataFile(path, **vars(options)) for path in paths]
    data += [load_preset(market, options) for market in markets or ([] if paths or on else [DEFAULT_PRESET])]
    start, end = parse_window(from_, to, reading.tz)
    data += [fetch_market(market, options, last, (start, end)) for market in on or []]
    given = resolve_others(others, options, None, last, (start, end))
    with LazyResolver(store, tenant) as resolver, _progress() as progress:
        swept = history.sweep(
            definitions,
            data,
            {name: _values(text) for name, text in parse_settings(settings).items()},
            start=start,
            end=end,
            warmup=warmup,
            others=given,
            workers=workers,
            dask=dask,
            engine=engine,
            resolver=resolver,
            keep_events=keep_events,
            progress=progress,
        )
    if as_json:
        print_json(swept.to_dict())
    else:
        _print(swept, list(parse_settings(settings)))
    if out is not None:
        swept.write(out)
    statuses = {job.status for job in swept.jobs}
    exit_unless_ok(statuses)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error; or, where that is a log, a line for each tenth."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    errors = console(stderr=True)

    def log(done: int, total: int) -> None:
        if done and done * 10 // total > (done - 1) * 10 // total:
            errors.print(f"{done:,} of {total:,} jobs")

    if not errors.is_terminal:
        yield log
        return
    columns = (BarColumn(), MofNCompleteColumn(), "jobs", TimeRemainingColumn())
    with Progress(*columns, console=errors, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _values(text: str) -> "list[ParamText]":
    from onbar.runtime import ParamText

    try:
        (values,) = csv.reader([text], skipinitialspace=True, strict=True)
    except csv.Error as error:
        raise UsageError(f"the values {text!r:.100} of --set cannot be read: {error}") from None
    return [ParamText(value) for value in values or [""]]


def _print(swept: "Sweep", varied: list[str]) -> None:
    from onbar.history.job_table import JobTable

    table = JobTable(swept.jobs)
    rows = [dict(zip(table.columns, table.row(job), strict=True)) for job in swept.jobs]
    head = ["definition", "data", *(f"params.{name}" for name in varied), "status", "bars", "events_total"]
    by_event = [name for name in rows[0] if name.startswith("events.")]
    head = [name for name in head if name in rows[0]] + by_event * (len(by_event) > 1)
    titles = ["events" if name == "events_total" else name.rpartition(".")[2] for name in head]
    print_table(
        ["job", *titles], [[number, *(row[name] for name in head)] for number, row in enumerate(rows, 1)]
    )
    warnings = [[(each.code, each.message) for each in job.warnings] for job in swept.jobs]
    for (code, message), jobs in _by_message(warnings):
        print_warning(code, f"{jobs}: {message}")
    for problem, jobs in _by_message([[row["problem"]] if row["problem"] else [] for row in rows]):
        print_error(f"{jobs}: {problem}")
    succeeded = sum(job.status == "ok" for job in swept.jobs)
    console().print(f"{succeeded:,} of {len(rows):,} jobs succeeded.")


def _by_message(messages: list[list[Any]]) -> list[tuple[Any, str]]:
    """Each message once, with the jobs that have it."""
    numbers: dict[Any, list[int]] = {}
    for number, own in enumerate(messages, 1):
        for message in own:
            numbers.setdefault(message, []).append(number)
    return [
        (message, f"job {jobs[0]}" + (f" and {len(jobs) - 1:,} more" if len(jobs) > 1 else ""))
        for message, jobs in numbers.items()
    ]

"""`onbar run`: a definition over a file of bars, or a preset market."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.data_options import DataFlags
from onbar.cli.definition_options import DefinitionArgument, DraftOption, find_definition
from onbar.cli.option_groups import with_option_groups
from onbar.cli.run_options import (
    EngineOption,
    FromOption,
    SetOption,
    ToOption,
    WarmupOption,
    parse_settings,
    parse_window,
)
from onbar.cli.store_options import LazyResolver, StoreOption, TenantOption
from onbar.cli.terminal import EXIT_FAILED, EXIT_INVALID, JsonOption, console, plain, print_json

if TYPE_CHECKING:
    from onbar.runtime import Result

_EXIT_CODES = {"ok": 0, "invalid": EXIT_INVALID, "failed": EXIT_FAILED}


def register(app: typer.Typer) -> None:
    app.command()(run)


@with_option_groups
def run(
    source: DataFlags,
    definition: DefinitionArgument = None,
    flow: DraftOption = None,
    from_: FromOption = None,
    to: ToOption = None,
    warmup: WarmupOption = "all",
    settings: SetOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the events (.csv, .parquet) or the whole result (.json)."),
    ] = None,
    chart: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write an offline chart page.")
    ] = None,
    lint: Annotated[
        bool, typer.Option(help="Show what lint finds, and refuse a mistake that would give wrong events.")
    ] = True,
    engine: EngineOption = "quickjs",
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a definition over bars, and show its events. Times are shown in --tz, or UTC."""
    from onbar.cli.run_lint import linted_run
    from onbar.cli.run_report import print_result, progress_bar
    from onbar.market.zones import shifted_zone
    from onbar.runtime import Runtime
    from onbar.runtime.export import write_whole

    tz = source.tz
    _check_destinations(out, chart, source.data)
    files = find_definition(definition, flow, store, tenant)
    params, (start, end) = parse_settings(settings), parse_window(from_, to, tz)
    bars = source.load((start, end))
    others = source.load_others(bars)
    with LazyResolver(store, tenant) as resolver, Runtime(resolver=resolver, engine=engine) as runtime:
        with progress_bar() as progress:
            execute = partial(
                runtime.run,
                files,
                bars,
                params,
                start=start,
                end=end,
                warmup=warmup,
                progress=progress,
                others=others,
            )
            result = linted_run(runtime, files, bars, execute) if lint else execute()
        # An invalid definition has nothing to put in the place of an earlier run's files.
        if out and result.status != "invalid":
            _write_result(result, out)
        if chart and result.status != "invalid":
            page = result.to_html(tz=tz, runtime=runtime)
            write_whole(chart, lambda draft: draft.write_text(page, encoding="utf-8"))
    if as_json:
        print_json(result.to_dict())
    else:
        print_result(result, shifted_zone(tz or "UTC"))
        for written in filter(None, (out, chart) if result.status != "invalid" else ()):
            console().print(plain(f"wrote {written}"))
    raise typer.Exit(_EXIT_CODES[result.status])


def _check_destinations(out: Path | None, chart: Path | None, data_file: str | None) -> None:
    from onbar.core.errors import UsageError
    from onbar.runtime.export import check_destination

    if out:
        check_destination(out)
        if data_file and out.exists() and Path(data_file).exists() and out.samefile(data_file):
            raise UsageError(f"--out would overwrite the data in {out}; choose another name")
    if chart:
        check_destination(chart, (".html", ".htm"))


def _write_result(result: "Result", file: Path) -> None:
    from onbar.runtime.export import write_events, write_whole

    if file.suffix.lower() == ".json":
        write_whole(file, lambda draft: draft.write_text(json.dumps(result.to_dict()), encoding="utf-8"))
    else:
        write_events(result.events, file, result.manifest)

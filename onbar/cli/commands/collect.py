"""`onbar collect`: runs a published version over history, and stores its events."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from onbar.cli.data_options import DataFlags
from onbar.cli.issues import print_issues
from onbar.cli.option_groups import with_option_groups
from onbar.cli.run_options import EngineOption, FromOption, SetOption, ToOption, parse_settings, parse_window
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.terminal import (
    EXIT_FAILED,
    EXIT_INVALID,
    JsonOption,
    console,
    counted,
    plain,
    print_error,
    print_json,
    print_warning,
)

if TYPE_CHECKING:
    from onbar.history import Collected
    from onbar.market import Bars


def register(app: typer.Typer) -> None:
    app.command()(collect)


@with_option_groups
def collect(
    id: Annotated[str, typer.Argument(metavar="ID", help="A published flow.")],
    source: DataFlags,
    version: Annotated[
        int | None, typer.Option("--version", metavar="N", help="By default, the latest.", show_default=False)
    ] = None,
    settings: SetOption = None,
    from_: FromOption = None,
    to: ToOption = None,
    warmup: Annotated[
        Literal["all", "declared"] | None,
        typer.Option(
            "--warmup",
            help="What runs before --from: all earlier bars (the default), or only the declared warm-up. "
            "A collection keeps its own.",
            show_default=False,
        ),
    ] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Discard what was collected before, and start over from these bars."),
    ] = False,
    engine: EngineOption = "quickjs",
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a published flow over history, and store its events. Run it again to add newer bars."""
    from onbar import history
    from onbar.cli.run_report import progress_bar
    from onbar.runtime import Runtime

    params = parse_settings(settings)
    start, end = parse_window(from_, to, source.tz)
    with Runtime(engine=engine) as runtime, open_store(store, tenant) as opened:
        version = opened.version(id, version).version
        bars = source.load((start, end))
        with progress_bar() as progress:
            collected = history.collect(
                opened,
                id,
                bars,
                params,
                version=version,
                start=start,
                end=end,
                warmup=warmup,
                replace=replace,
                others=source.load_others(bars),
                runtime=runtime,
                progress=progress,
            )
        if as_json:
            print_json({"id": id, "version": version, **collected.to_dict()})
        else:
            if collected.issues and (definition := opened.resolve(id, version)):
                print_issues(collected.issues, definition, stderr=True)
            _print(collected, bars)
    if not collected.ok:
        raise typer.Exit(EXIT_INVALID if collected.status == "invalid" else EXIT_FAILED)


def _print(collected: "Collected", bars: "Bars") -> None:
    from onbar.market.timeframe import format_time
    from onbar.market.trading_dates import bar_name

    for warning in collected.warnings:
        print_warning(warning.code, warning.message)
    for failure in collected.failures:
        when = "" if failure.bar_time is None else f" (on the bar at {bar_name(bars, failure.bar_time)})"
        print_error(f"{failure}{when}")
    stored = collected.collection
    if not collected.ok or stored is None:
        print_error("the run did not succeed, so the store is as it was")
        return
    out = console()
    removed = f" and removed {collected.removed:,}" if collected.removed else ""
    out.print(plain(f"Added {counted(collected.added, 'event')}{removed}.", "bold"))
    params = [f"{name}={value}" for name, value in stored.params.items()]
    name = " ".join(filter(None, [stored.id, f"v{stored.version}", stored.symbol, stored.timeframe, *params]))
    span = f"from {format_time(stored.start)} to {format_time(stored.end)}"
    out.print(plain(f"{name} now holds {stored.events:,}, {span}."))

"""`onbar screen`: which symbols of a watchlist fired in their last bars."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.data_options import ReadingFlags, load_preset
from onbar.cli.definition_options import DefinitionArgument, DraftOption, find_definition
from onbar.cli.many_markets import FilesOption, PresetsOption, exit_unless_ok, expanded
from onbar.cli.option_groups import with_option_groups
from onbar.cli.other_symbols import WithOption, load_others
from onbar.cli.provider_options import LastOption, OnOptions, fetch_market, refuse_unused_last
from onbar.cli.run_options import EngineOption, SetOption, parse_settings
from onbar.cli.store_options import LazyResolver, StoreOption, TenantOption
from onbar.cli.tables import print_table
from onbar.cli.terminal import (
    JsonOption,
    console,
    counted,
    print_error,
    print_json,
    print_warning,
)
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.history import Screened


def register(app: typer.Typer) -> None:
    app.command()(screen)


@with_option_groups
def screen(
    definition: DefinitionArgument = None,
    flow: DraftOption = None,
    within: Annotated[int, typer.Option(metavar="N", min=1, help="How many of the last bars count.")] = 1,
    files: FilesOption = None,
    markets: PresetsOption = None,
    on: OnOptions = None,
    last: LastOption = None,
    others: WithOption = None,
    settings: SetOption = None,
    *,
    reading: ReadingFlags,
    engine: EngineOption = "quickjs",
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show which of several markets fired in their last N bars."""
    from onbar import history
    from onbar.runtime import Runtime

    if not (files or markets or on):
        raise UsageError(
            "name the markets to screen, with --on PROVIDER:SYMBOL, --data FILE or --market PRESET"
        )
    if not files:
        reading.refuse_without_file(has_provider=bool(on))
    if not on and not others:
        refuse_unused_last(last)
    options, found = reading.options(), find_definition(definition, flow, store, tenant)
    data: list[Any] = [
        history.DataFile(path, **vars(options)) for pattern in files or [] for path in expanded(pattern)
    ]
    data += [load_preset(market, options) for market in markets or []]
    data += [(market, partial(fetch_market, market, options, last)) for market in on or []]
    params, given = parse_settings(settings), load_others(others, options, None, last)
    with LazyResolver(store, tenant) as resolver, Runtime(resolver=resolver, engine=engine) as runtime:
        answers = history.screen(found, data, params, within=within, others=given, runtime=runtime)
    statuses = {each.status for each in answers}
    if as_json:
        print_json({"ok": statuses == {"ok"}, "markets": [each.to_dict() for each in answers]})
    else:
        _print(answers, within)
    exit_unless_ok(statuses)


def _print(answers: "list[Screened]", within: int) -> None:
    from onbar.market.timeframe import format_time

    fired = sorted((each for each in answers if each.events), key=lambda each: each.bars_ago or 0)
    rows = [
        [each.data, each.bars_ago, len(each.events), format_time(last.known_at), last.event, last.label]
        for each in fired
        for last in each.events[-1:]
    ]
    if rows:
        print_table(["data", "bars ago", "events", "known at", "latest", "label"], rows, cut_last=True)
    for each in answers:
        for warning in each.warnings:
            print_warning(warning.code, f"{each.data}: {warning.message}")
        if each.status != "ok":
            print_error(f"{each.data}: {each.problem}")
    unknown = sum(each.status != "ok" for each in answers)
    summary = (
        f"{len(fired):,} of {counted(len(answers), 'market')} fired in the last {counted(within, 'bar')}"
    )
    console().print(summary + (f"; {unknown:,} could not be run to the end." if unknown else "."))

"""`onbar explain`: why one bar did or did not emit, or how far all the bars got."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.data_options import DataFlags
from onbar.cli.definition_options import DefinitionArgument, DraftOption, find_definition
from onbar.cli.option_groups import with_option_groups
from onbar.cli.run_options import EngineOption, FromOption, SetOption, ToOption, parse_settings, parse_window
from onbar.cli.store_options import LazyResolver, StoreOption, TenantOption
from onbar.cli.terminal import EXIT_FAILED, EXIT_INVALID, JsonOption, console, counted, plain, print_json
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.core.definition import Definition
    from onbar.runtime import Explanation
    from onbar.runtime.explaining.wording import Clock
    from onbar.runtime.params import Params

_EXIT_CODES = {"ok": 0, "invalid": EXIT_INVALID, "failed": EXIT_FAILED}
_CONDITIONS_SHOWN = 40
_LOGS_SHOWN = 40
_LINE_CHARS = 200


def register(app: typer.Typer) -> None:
    app.command()(explain)


@with_option_groups
def explain(
    source: DataFlags,
    definition: DefinitionArgument = None,
    flow: DraftOption = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="A time within the bar, in --tz or UTC, or a daily bar's date."),
    ] = None,
    from_: FromOption = None,
    to: ToOption = None,
    settings: SetOption = None,
    test: Annotated[
        str | None, typer.Option(metavar="tests/NAME.json", help="Use this test's bars, params and zone.")
    ] = None,
    engine: EngineOption = "quickjs",
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show why a bar did or did not emit. Without --at, count the bars that pass each condition."""
    from onbar.cli.issues import print_issues
    from onbar.cli.run_report import bar_clock, print_troubles
    from onbar.market.timeframe import DAY
    from onbar.market.zones import shifted_zone
    from onbar.runtime import Explanation, Funnel, Runtime
    from onbar.runtime.explaining.wording import funnel_lines
    from onbar.runtime.window import epoch_ms
    from onbar.testing.running import inputs_of, others_of

    if at is not None and (from_ or to):
        raise UsageError(
            "--at explains one bar, and --from and --to narrow the funnel; give one or the other"
        )
    files = find_definition(definition, flow, store, tenant)
    params: Params = parse_settings(settings)
    tz = source.tz
    if test is None:
        window = parse_window(from_, to, tz)
        if at is not None and source.last is None:
            # A provider is asked for the bars up to that one, whose date may begin later in its own zone.
            named = epoch_ms(at, shifted_zone(tz or "UTC"))
            window = named, named + DAY
        bars = source.load(window)
        others = source.load_others(bars)
    elif source.data or source.market or source.on:
        raise UsageError("--test brings its own bars; leave out --data, --on and --market, or --test")
    else:
        case, bars = inputs_of(files.files, test, {})
        others = others_of(case, bars, source.load_others(bars))
        params, tz = {**case.params, **params}, tz or case.tz
    zone = shifted_zone(tz or "UTC")
    start, end = parse_window(from_, to, tz)
    time = None if at is None else epoch_ms(at, zone)
    found: Explanation | Funnel
    with LazyResolver(store, tenant) as resolver, Runtime(resolver=resolver, engine=engine) as runtime:
        if time is None:
            found = runtime.explain(files, bars, params, start=start, end=end, others=others)
        else:
            found = runtime.explain(files, bars, params, at=time, others=others)
    if as_json:
        print_json(found.to_dict())
        raise typer.Exit(_EXIT_CODES[found.status])
    clock = partial(bar_clock, zone=zone, bars=bars)
    print_issues(found.issues, files, stderr=True)
    if isinstance(found, Funnel):
        for line in funnel_lines(found, clock):
            console().print(plain(line))
        if found.status == "ok" and not found.funnel:
            console().print("the definition declares no event; --at TIME shows the conditions of one bar")
    elif found.status != "invalid":
        _print_bar(found, files, clock)
    print_troubles(found, files, zone, bars)
    raise typer.Exit(_EXIT_CODES[found.status])


def _print_bar(found: "Explanation", definition: "Definition", clock: "Clock") -> None:
    from onbar.linker.source import Source
    from onbar.runtime.explaining.wording import condition_lines, outcome_lines, values_text

    out = console()
    for line in outcome_lines(found, clock):
        out.print(plain(line, "" if line.startswith(" ") else "bold"))
    if not found.events:
        out.print(plain(f"{clock(found.bar_time)}  the definition declares no event", "bold"))
    blocked: dict[tuple[str, int], list[str]] = {}
    for event in found.events:
        if event.blocked_by:
            blocked.setdefault((event.blocked_by.path, event.blocked_by.line), []).append(event.event)
    for (path, number), events in blocked.items():
        text = Source(path, definition.files[path]).text.split("\n")[number - 1].strip()
        which = f" ({', '.join(events)})" if len(found.events) > 1 else ""
        out.print(plain(f"\nturned away at {path}:{number}{which}", keep="\n"))
        out.print(plain(f"  {number} | {text[:_LINE_CHARS]}"))
    shown = {id(each) for event in found.events for each in event.decided_by}
    others = [each for each in found.conditions if id(each) not in shown]
    if others:
        out.print("\nother conditions on this bar, in order:", style="dim")
    for line in condition_lines(others[:_CONDITIONS_SHOWN]):
        out.print(plain(line))
    if more := len(others[_CONDITIONS_SHOWN:]) + found.conditions_dropped:
        out.print(f"  … and {more:,} more; --json lists {len(found.conditions):,} in all", style="dim")
    if found.series:
        out.print(plain("\nseries: ", "dim", keep="\n") + plain(values_text(found.series)))
    for log in found.logs[:_LOGS_SHOWN]:
        out.print(plain("log: ", "dim") + plain(log.message))
    if more := len(found.logs[_LOGS_SHOWN:]) + found.logs_dropped:
        out.print(f"… and {counted(more, 'more log line')}; --json gives {len(found.logs):,}", style="dim")

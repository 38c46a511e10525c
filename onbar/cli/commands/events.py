"""`onbar events` and `onbar forget`: query, and delete, what `onbar collect` stored."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.run_options import FromOption, ToOption, parse_settings, parse_window
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.tables import print_table
from onbar.cli.terminal import JsonOption, console, counted, plain, print_json
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.history import Collection, EventPage, Summary
    from onbar.history.querying import Filters
    from onbar.market import Bars

_ROWS_ON_SCREEN = 50


def register(app: typer.Typer) -> None:
    app.command()(events)
    app.command()(forget)


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


IdArgument = Annotated[str, typer.Argument(metavar="ID", help="A published flow.")]
SymbolsOption = Annotated[list[str] | None, _option("--symbol", "NAME", "Only this symbol. May be repeated.")]
VersionOption = Annotated[int | None, _option("--version", "N", "Only this version.")]
ParamsOption = Annotated[list[str] | None, _option("--set", "KEY=VALUE", "Only with this param's value.")]
TimeframeOption = Annotated[str | None, _option("--tf", "TIMEFRAME", "Only this timeframe.")]


def events(
    id: IdArgument,
    event: Annotated[list[str] | None, _option("--event", "ID", "Only this event. May be repeated.")] = None,
    symbol: SymbolsOption = None,
    where: Annotated[
        list[str] | None, _option("--where", "CONDITION", "On the payload, such as 'rsi>50'. All must hold.")
    ] = None,
    from_: FromOption = None,
    to: ToOption = None,
    tz: Annotated[
        str | None, _option("--tz", "ZONE", "The zone of --from, --to and the table. Default: UTC.")
    ] = None,
    version: VersionOption = None,
    settings: ParamsOption = None,
    tf: TimeframeOption = None,
    limit: Annotated[
        int | None,
        _option("--limit", "N", f"At most so many. Default: {_ROWS_ON_SCREEN} in a table, otherwise all."),
    ] = None,
    offset: Annotated[int, _option("--offset", "N", "Skip so many first.")] = 0,
    summary: Annotated[
        bool, typer.Option("--summary", help="Show the spans covered, and counts by event.")
    ] = False,
    out: Annotated[
        str | None, _option("--out", "FILE", "Write them to a .csv, .json or .parquet file.")
    ] = None,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Query the events that were collected for a published flow."""
    from onbar import history

    if summary and (out is not None or limit is not None or offset):
        raise UsageError("--summary counts every match, so it takes no --out, --limit or --offset")
    start, end = parse_window(from_, to, tz)
    filters: Filters = {
        "version": version,
        "params": parse_settings(settings),
        "symbol": symbol,
        "timeframe": tf,
        "event": event,
        "start": start,
        "end": end,
        "where": where,
    }
    with open_store(store, tenant) as opened:
        if out is not None:
            written = history.export_events(opened, id, out, limit=limit, offset=offset, **filters)
            if as_json:
                print_json({"out": out, "written": written})
            else:
                console().print(plain(f"Wrote {counted(written, 'event')} to {out}."))
            return
        if summary:
            summaries = history.summarize(opened, id, **filters)
            if as_json:
                print_json({"collections": [each.to_dict() for each in summaries]})
            elif summaries:
                _print_summaries(summaries, tz)
            is_empty = not summaries
        else:
            limit = _ROWS_ON_SCREEN if limit is None and not as_json else limit
            page = history.events(opened, id, limit=limit, offset=offset, **filters)
            if as_json:
                print_json(page.to_dict())
            elif page.collections:
                _print_page(page, offset, tz)
            is_empty = not page.collections
        if is_empty and not as_json:
            _explain_nothing(id, history.summarize(opened, id))


def forget(
    id: IdArgument,
    symbol: SymbolsOption = None,
    version: VersionOption = None,
    settings: ParamsOption = None,
    tf: TimeframeOption = None,
    everything: Annotated[bool, typer.Option("--all", help="All that was collected for this flow.")] = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete collected events. The published flow stays."""
    from onbar import history

    if everything == any(given is not None for given in (symbol, version, settings, tf)):
        raise UsageError("say what to delete: either --all, or any of --symbol, --version, --set and --tf")
    params = parse_settings(settings)
    with open_store(store, tenant) as opened:
        deleted = history.forget(opened, id, version=version, params=params, symbol=symbol, timeframe=tf)
    if as_json:
        print_json({"deleted": [each.to_dict() for each in deleted]})
        return
    for line in [f"Deleted {_name(each)}: {each.events:,} events." for each in deleted] or [
        "Nothing matches."
    ]:
        console().print(plain(line))


def _explain_nothing(id: str, everything: "list[Summary]") -> None:
    if not everything:
        console().print(plain(f"Nothing has been collected yet. Start with: onbar collect {id} --data FILE"))
        return
    console().print("Nothing was collected for that version, symbol, timeframe and params. There is:\n")
    _print_summaries(everything, None)


def _print_page(page: "EventPage", offset: int, tz: str | None) -> None:
    if not page.events:
        console().print(f"There are only {page.total:,} events." if page.total else "No event matches.")
        return
    sources = ("symbol", "timeframe", "version", "params")
    varying = [name for name in sources if len({str(getattr(each, name)) for each in page.collections}) > 1]
    declared = [event for each in page.collections for event in each.manifest.events.values()]
    types = {(event.id, name): field.type for event in declared for name, field in event.payload.items()}
    rows = []
    for event in page.events:
        source = [_pairs(event.params) if name == "params" else getattr(event, name) for name in varying]
        bars = page.daily_bars.get((event.symbol, event.timeframe))
        payload = {
            name: _time(value, tz, bars) if types.get((event.event, name)) == "time" else value
            for name, value in event.payload.items()
        }
        rows.append(
            [
                event.trading_date or _time(event.bar_time, tz, None),
                *source,
                event.event,
                event.label,
                event.price,
                _pairs(payload),
            ]
        )
    print_table(["bar time", *varying, "event", "label", "price", "payload"], rows, cut_last=True)
    more = "" if page.next_offset is None else f" For the next: --offset {page.next_offset}"
    console().print(plain(f"{offset + 1:,} to {offset + len(rows):,} of {page.total:,}.{more}", "dim"))


def _print_summaries(summaries: "list[Summary]", tz: str | None) -> None:
    out = console()
    for number, each in enumerate(summaries):
        if number:
            out.print()
        source = each.collection
        out.print(plain(_name(source), "bold"))
        bars = each.daily_bars
        last = source.end if bars is None else source.last_bar_time
        out.print(f"{source.bars:,} bars, from {_time(source.start, tz, bars)} to {_time(last, tz, bars)}")
        rows = [
            [event, tally["count"], _time(tally["first"], tz, bars), _time(tally["last"], tz, bars)]
            for event, tally in each.by_event.items()
        ]
        print_table(["event", "count", "first", "last"], rows)


def _name(collection: "Collection") -> str:
    parts = [collection.symbol, collection.timeframe, _pairs(collection.params)]
    return " ".join(filter(None, [f"{collection.id} v{collection.version}", *parts]))


def _time(time: Any, tz: str | None, bars: "Bars | None") -> Any:
    """ISO 8601, or a daily bar's date. What is no time on the calendar stays as it is."""
    from onbar.market.trading_dates import date_at
    from onbar.market.zones import shifted_zone

    try:
        if date := date_at(bars, time):
            return date
        moment = (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=time)).astimezone(
            shifted_zone(tz or "UTC")
        )
    except (TypeError, OverflowError):
        return time
    return moment.isoformat().replace("+00:00", "Z")


def _pairs(values: Mapping[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.10g}"
        return value if isinstance(value, str) else json.dumps(value)

    return " ".join(f"{name}={shown(value)}" for name, value in values.items())

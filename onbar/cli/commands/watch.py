"""`onbar watch`: a flow on bars as they close, from providers or from standard input."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.definition_options import DefinitionArgument, DraftOption, find_definition, published_name
from onbar.cli.other_symbols import WithOption, load_others
from onbar.cli.run_options import EngineOption, SetOption, parse_settings
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.terminal import (
    EXIT_FAILED,
    EXIT_INVALID,
    JsonOption,
    console,
    plain,
    print_error,
    print_json,
    print_warning,
)
from onbar.core.errors import DataError, UsageError

if TYPE_CHECKING:
    from onbar.history import Market
    from onbar.history.alerts import Alert
    from onbar.history.watching import WatchOptions
    from onbar.market import Bars

_FIELDS = ("time", "open", "high", "low", "close", "volume")
_POLLED_OTHER = re.compile(r"([^=]+?(?:=[A-Z])?)=([^,]+)(?:,\s*tf=([^,]+))?(,.*)?", re.DOTALL)


def register(app: typer.Typer) -> None:
    app.command()(watch)


def watch(
    definition: DefinitionArgument = None,
    flow: DraftOption = None,
    *,
    tf: Annotated[str, typer.Option(metavar="TIMEFRAME", help="The length of the bars, such as 5m.")],
    on: Annotated[
        list[str] | None,
        typer.Option(metavar="PROVIDER:SYMBOL", help="A market, such as yahoo:SPY. Repeat it for more."),
    ] = None,
    last: Annotated[
        str | None, typer.Option(metavar="SPAN", help="How much history a first start fetches, such as 30d.")
    ] = None,
    symbol: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Read this market's bars from standard input, as JSON Lines."),
    ] = None,
    others: WithOption = None,
    tick_size: Annotated[
        float | None, typer.Option(metavar="STEP", help="The smallest step of the price, for ctx.tickSize.")
    ] = None,
    version: Annotated[int | None, typer.Option(metavar="N", help="Default: the latest.")] = None,
    notify: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", envvar="ONBAR_NOTIFY", help="Send alerts to this Apprise URL."),
    ] = None,
    webhook: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL", envvar="ONBAR_WEBHOOK", help="Post alerts, signed with ONBAR_WEBHOOK_SECRET."
        ),
    ] = None,
    settings: SetOption = None,
    engine: EngineOption = "quickjs",
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a flow on bars as they close, and print and send its events."""
    from onbar import history
    from onbar.market.fetching.fetch import span_of
    from onbar.runtime import Runtime

    if bool(on) == bool(symbol):
        raise UsageError("give either --on PROVIDER:SYMBOL, or --symbol NAME for bars from standard input")
    markets, params = [_market(each) for each in on or []], parse_settings(settings)
    watched: Any = find_definition(definition, flow, store, tenant)
    if definition and (published := published_name(definition)):
        if published[1] and version not in (None, published[1]):
            raise UsageError("give ID@N or --version, not both")
        watched, version = published[0], published[1] or version
    elif definition:
        # A watch tells folders of one name apart by their paths.
        watched = Path(definition)
    secret = os.environ.get("ONBAR_WEBHOOK_SECRET", "")
    options: WatchOptions = {
        "version": version,
        "others": _others(others or [], tf),
        "destinations": [
            *map(history.Notifier, notify or []),
            *(history.Webhook(url, secret) for url in webhook or []),
        ],
        "last": None if last is None else timedelta(milliseconds=span_of(last)),
        "tick_size": tick_size,
        "warn": lambda notice: print_warning(notice.code, notice.message),
    }
    with open_store(store, tenant) as opened, Runtime(engine=engine) as options["runtime"]:
        if flow is not None:
            watched = opened.flow(flow).draft()
        if symbol:
            feed = _lines(symbol, tf)
            alerts = history.watch_bars(opened, watched, feed, params, symbol=symbol, timeframe=tf, **options)
        else:
            console(stderr=True).print(plain(f"Watching {', '.join(on or [])}. Ctrl-C stops it.", "dim"))
            alerts = history.watch(opened, watched, markets, params, timeframe=tf, **options)
        try:
            with closing(alerts):
                for alert in alerts:
                    (print_json if as_json else _print)(alert)
                    sys.stdout.flush()
        except history.WatchFailedError as error:
            print_error(str(error))
            if as_json:
                print_json({"ok": False, "error": str(error)})
            raise typer.Exit(EXIT_INVALID if error.is_invalid else EXIT_FAILED) from None


def _print(alert: "Alert") -> None:
    from onbar.market.timeframe import format_time

    cells = [format_time(alert["known_at"]), alert["symbol"], alert["event"], alert["label"]]
    console().print(plain("  ".join([*cells, f"{alert['price']:.10g}"] + ["(late)"] * alert["late"])))


def _market(name: str, timeframe: str | None = None) -> "Market":
    from onbar.history import Market
    from onbar.market.fetching.lookup import find_provider, split_market

    return Market(*find_provider(name), ":".join(split_market(name)), timeframe)


def _others(values: list[str], timeframe: str) -> "dict[str, Market | Bars]":
    """A provider's market is polled, and a file is read once."""
    from onbar.market.fetching.lookup import names_a_market
    from onbar.market.reading.options import Options

    others: dict[str, Market | Bars] = {}
    for value in values:
        found, given = _POLLED_OTHER.fullmatch(value), dict(others)
        if found and names_a_market(found[2]) and not os.path.lexists(found[2]):
            if found[4]:
                raise UsageError(
                    f'a watch polls {found[2]}, whose only option is tf=; leave out "{found[4]:.200}"'
                )
            others[found[1].strip()] = _market(found[2], found[3])
        else:
            others |= load_others([value], Options(tf=timeframe))
        if len(others) == len(given):
            raise UsageError(f'--with gives the symbol of "{value:.200}" twice')
    return others


def _lines(symbol: str, timeframe: str) -> "Iterator[Bars]":
    from onbar.market import Bars
    from onbar.market.providers import SETTLE_MS
    from onbar.market.timeframe import format_time
    from onbar.store.columns import now_ms

    has_warned = False
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            columns = [[row.pop(name)] for name in _FIELDS]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DataError(f"line {number} is not a JSON object with {', '.join(_FIELDS)}") from None
        closes = [row.pop("close_time")] if "close_time" in row else None
        extra = {name: [value] for name, value in row.items() if isinstance(value, int | float | None)}
        try:
            bar = Bars(*columns, timeframe=timeframe, symbol=symbol, close_time=closes, extra=extra)  # type: ignore[arg-type]
        except DataError as error:
            raise DataError(f"line {number}: {error}") from None
        # The sender's clock may be the right one, so this is no error.
        if not has_warned and bar.close_time[0] > now_ms() + SETTLE_MS:
            has_warned = True
            message = (
                f"line {number}: the bar closes at {format_time(bar.close_time[0])}, which is still to come, "
                'and is taken as closed; send only closed bars, with their opening as "time"'
            )
            print_warning("bar_not_closed", message)
        yield bar

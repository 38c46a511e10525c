"""`onbar watch`: a published flow on bars from standard input, as they close."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.run_options import SetOption, parse_settings
from onbar.cli.store_options import StoreOption, TenantOption, open_existing_store
from onbar.cli.terminal import EXIT_FAILED, JsonOption, console, plain, print_error, print_json, print_warning
from onbar.core.errors import DataError

if TYPE_CHECKING:
    from onbar.market import Bars

_FIELDS = ("time", "open", "high", "low", "close", "volume")


def register(app: typer.Typer) -> None:
    app.command()(watch)


def watch(
    id: Annotated[str, typer.Argument(metavar="ID", help="A published flow.")],
    symbol: Annotated[str, typer.Option(metavar="NAME", help="The name of the market.")],
    tf: Annotated[str, typer.Option(metavar="TIMEFRAME", help="The length of the bars, such as 5m.")],
    version: Annotated[int | None, typer.Option(metavar="N", help="Default: the latest.")] = None,
    webhook: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Post alerts, signed with ONBAR_WEBHOOK_SECRET.")
    ] = None,
    settings: SetOption = None,
    store: StoreOption = None,
    tenant: TenantOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a published flow on closed bars from standard input, one JSON object a line."""
    from onbar.history import watching
    from onbar.history.webhook import Webhook
    from onbar.market.timeframe import format_time

    webhooks = [Webhook(url, os.environ.get("ONBAR_WEBHOOK_SECRET", "")) for url in webhook or []]
    with open_existing_store(store, tenant) as opened:
        alerts = watching.watch(
            opened,
            id,
            _lines(symbol, tf),
            parse_settings(settings),
            symbol=symbol,
            timeframe=tf,
            version=version,
            webhooks=webhooks,
            warn=lambda notice: print_warning(notice.code, notice.message),
        )
        try:
            with closing(alerts):
                for alert in alerts:
                    if as_json:
                        print_json(alert)
                    else:
                        cells = [format_time(alert["known_at"]), symbol, alert["event"], alert["label"]]
                        console().print(plain("  ".join(cells + ["(late)"] * alert["late"])))
                    sys.stdout.flush()
        except watching.WatchFailedError as error:
            print_error(str(error))
            raise typer.Exit(EXIT_FAILED) from None


def _lines(symbol: str, timeframe: str) -> "Iterator[Bars]":
    from onbar.market import Bars

    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            columns = [[row[name]] for name in _FIELDS]
        except (ValueError, KeyError, TypeError):
            raise DataError(f"line {number} is not a JSON object with {', '.join(_FIELDS)}") from None
        yield Bars(*columns, timeframe=timeframe, symbol=symbol)

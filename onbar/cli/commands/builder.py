"""`onbar builder`."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from onbar.cli import data_options as options
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.terminal import JsonOption, console, plain, print_json
from onbar.cli.toolbox_options import DEFAULT_FLOW, FlowOption, offered_markets

ModelOption = Annotated[
    str | None,
    typer.Option(
        envvar="ONBAR_MODEL", metavar="PROVIDER:NAME", help="For the chat. All else works without one."
    ),
]
PortOption = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="PORT", help="By default 8787, if it is free. 0 is any free one."),
]


def register(app: typer.Typer) -> None:
    app.command()(builder)


def builder(
    flow: FlowOption = DEFAULT_FLOW,
    model: ModelOption = None,
    port: PortOption = None,
    as_json: JsonOption = False,
    market: options.MarketOption = None,
    data: options.DataOption = None,
    tz: options.TzOption = None,
    tf: options.TfOption = None,
    stamp: options.StampOption = None,
    symbol: options.SymbolOption = None,
    dayfirst: options.DayfirstOption = False,
    decimal: options.DecimalOption = None,
    monthfirst: options.MonthfirstOption = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
) -> None:
    """Serve the builder page on this machine: a chat and an editor beside the chart."""
    from onbar.builder import create_app
    from onbar.builder.serve import LoopbackServer
    from onbar.tools import Toolbox
    from onbar.tools.agent import Agent

    reading = {"tf": tf, "stamp": stamp, "symbol": symbol, "decimal": decimal}
    # A preset has no times to read, so there --tz only chooses the zone that is shown.
    file_zone = None if data is None else tz
    bars = options.load_bars(data, market, tz=file_zone, dayfirst=dayfirst, monthfirst=monthfirst, **reading)
    markets = offered_markets(bars, data, market)
    with open_store(store, tenant) as opened, Toolbox(opened, flow, markets=markets) as box:
        app = create_app(box, agent=Agent(box, model), tz=tz)
        server = LoopbackServer(app, port)
        if as_json:
            print_json({"url": server.url, "port": server.port, "token": app.state.token, "flow": flow})
        else:
            console().print(
                plain(f'The builder for the flow "{flow}" is at\n', keep="\n") + plain(server.url, "bold")
            )
            console().print(
                "Keep that address to yourself: it holds the token. Ctrl+C stops the server.", style="dim"
            )
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            server.run_until_stopped()

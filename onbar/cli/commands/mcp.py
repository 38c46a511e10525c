"""`onbar mcp`."""

from importlib.util import find_spec

import typer

from onbar.cli import data_options as options
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.terminal import JsonOption
from onbar.cli.toolbox_options import DEFAULT_FLOW, FlowOption, offered_markets
from onbar.core.errors import UsageError


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    flow: FlowOption = DEFAULT_FLOW,
    market: options.MarketOption = None,
    data: options.DataOption = None,
    symbol: options.SymbolOption = None,
    tf: options.TfOption = None,
    tz: options.TzOption = None,
    stamp: options.StampOption = None,
    decimal: options.DecimalOption = None,
    dayfirst: options.DayfirstOption = False,
    monthfirst: options.MonthfirstOption = False,
    store: StoreOption = None,
    tenant: TenantOption = None,
    _: JsonOption = False,
) -> None:
    """Serve the tools to a coding agent over MCP, on standard input and output."""
    if find_spec("mcp") is None:
        raise UsageError('onbar mcp needs the extra "mcp": pip install "onbar[mcp]"')
    if data == "-":
        raise UsageError("standard input carries MCP here, so --data needs a file")
    import asyncio

    from onbar.tools import Toolbox
    from onbar.tools.mcp_server import serve_stdio

    bars = options.load_bars(
        data,
        market,
        tz=tz,
        stamp=stamp,
        tf=tf,
        symbol=symbol,
        dayfirst=dayfirst,
        monthfirst=monthfirst,
        decimal=decimal,
    )
    markets = offered_markets(bars, data, market)
    with open_store(store, tenant) as opened, Toolbox(opened, flow, markets=markets) as box:
        asyncio.run(serve_stdio(box))

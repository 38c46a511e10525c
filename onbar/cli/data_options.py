"""The options by which a command is given bars."""

from typing import TYPE_CHECKING, Annotated

import typer

from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from pathlib import Path

    from onbar.market import Bars

_PANEL = "Market data"


def _option(name: str, metavar: str | None, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=_PANEL, show_default=False)


DataOption = Annotated[
    str | None, _option("--data", "FILE", "Bars in CSV, JSON, Parquet or xlsx; - is standard input.")
]
MarketOption = Annotated[
    str | None,
    _option(
        "--market", "PRESET", "A synthetic market: equity-5m (the default), crypto-5m, fx-15m, equity-1d."
    ),
]
TzOption = Annotated[
    str | None, _option("--tz", "ZONE", "The zone of times that name none, such as America/New_York.")
]
StampOption = Annotated[
    str | None, _option("--stamp", "open|close", "Which end of its bar a row's time is. Default: open.")
]
TfOption = Annotated[str | None, _option("--tf", "TIMEFRAME", "Aggregate up to this, such as 15m or 1d.")]
SymbolOption = Annotated[
    str | None,
    _option("--symbol", "NAME", "Which symbol, sheet or archive member to take; or a name, if it has none."),
]
DayfirstOption = Annotated[bool, _option("--dayfirst", None, "03/04/2024 is 3 April.")]
MonthfirstOption = Annotated[bool, _option("--monthfirst", None, "03/04/2024 is March 4.")]
DecimalOption = Annotated[
    str | None, _option("--decimal", "point|comma", "The decimal mark, where the numbers do not show it.")
]


def load_bars(
    data: "str | Path | None",
    market: str | None,
    *,
    tz: str | None = None,
    stamp: str | None = None,
    tf: str | None = None,
    symbol: str | None = None,
    dayfirst: bool = False,
    monthfirst: bool = False,
    decimal: str | None = None,
) -> "Bars":
    """The file's bars, else the preset's, else the default preset's."""
    from onbar.market import DEFAULT_PRESET, preset, read_bars
    from onbar.market.aggregate import aggregate

    if data is not None and market is not None:
        raise UsageError("give --data or --market, not both")
    if dayfirst and monthfirst:
        raise UsageError("give --dayfirst or --monthfirst, not both")
    if data is not None:
        order = dayfirst if dayfirst or monthfirst else None
        return read_bars(data, tz=tz, stamp=stamp, tf=tf, symbol=symbol, dayfirst=order, decimal=decimal)
    for_files = {
        "--tz": tz,
        "--stamp": stamp not in (None, "open"),
        "--symbol": symbol,
        "--dayfirst": dayfirst,
        "--monthfirst": monthfirst,
        "--decimal": decimal,
    }
    for option, given in for_files.items():
        if given:
            raise UsageError(f"{option} says how to read a file, so it needs --data FILE")
    bars = preset(DEFAULT_PRESET if market is None else market)
    return bars if tf is None else aggregate(bars, tf)

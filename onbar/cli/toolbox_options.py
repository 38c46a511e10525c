"""What the commands that work on one flow share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onbar.cli.terminal import print_warning

if TYPE_CHECKING:
    from onbar.market import Bars
    from onbar.tools.markets import MarketSource

DEFAULT_FLOW = "default"
FlowOption = Annotated[
    str, typer.Option("--flow", metavar="ID", help="The definition to work on. It is created on first use.")
]


def offered_markets(bars: "Bars", data: str | None, market: str | None) -> "dict[str, MarketSource]":
    """The bars from `load_bars` first, which makes them the chart's, and then the presets."""
    from onbar.market import DEFAULT_PRESET
    from onbar.tools.markets import preset_markets

    for notice in bars.warnings:
        print_warning(notice.code, notice.message)
    name = (market or DEFAULT_PRESET) if data is None else Path(data).name
    return {name: bars, **{other: source for other, source in preset_markets().items() if other != name}}

"""What the commands that work on one flow share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.data_options import DataFlags
from onbar.cli.store_options import StoreOption, TenantOption, open_store
from onbar.cli.terminal import print_warning

if TYPE_CHECKING:
    from onbar.market import Bars
    from onbar.tools import Toolbox
    from onbar.tools.markets import MarketSource

DEFAULT_FLOW = "default"
FlowOption = Annotated[
    str, typer.Option("--flow", metavar="ID", help="The definition to work on. It is created on first use.")
]


def offered_markets(bars: "Bars", data: str | None, market: str | None) -> "dict[str, MarketSource]":
    """The bars that were asked for first, which makes them the chart's, and then the presets."""
    from onbar.market import DEFAULT_PRESET
    from onbar.market.anomalies import anomalies
    from onbar.tools.markets import preset_markets

    for notice in (*bars.warnings, *anomalies(bars)):
        print_warning(notice.code, notice.message)
    name = (market or DEFAULT_PRESET) if data is None else Path(data).name
    return {name: bars, **{other: source for other, source in preset_markets().items() if other != name}}


@dataclass(frozen=True, kw_only=True)
class ToolboxOptions(DataFlags):
    flow: FlowOption = DEFAULT_FLOW
    store: StoreOption = None
    tenant: TenantOption = None

    @contextmanager
    def open(self, **settings: Any) -> "Iterator[Toolbox]":
        """`settings` are the toolbox's."""
        from onbar.tools import Toolbox

        markets = offered_markets(self.load(), self.data, self.market)
        with (
            open_store(self.store, self.tenant) as store,
            Toolbox(store, self.flow, markets=markets, **settings) as box,
        ):
            yield box

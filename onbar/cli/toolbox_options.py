"""What the commands that work on one flow share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.data_options import DataFlags
from onbar.cli.other_symbols import load_others
from onbar.cli.run_options import EngineOption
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
FolderArgument = Annotated[
    str | None,
    typer.Argument(metavar="DIR", help="A definition's folder, to use as the draft.", show_default=False),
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
    flow: Annotated[
        str | None,
        typer.Option(
            "--flow",
            metavar="ID",
            help='The definition to work on, created on first use. By default the folder\'s, or "default".',
        ),
    ] = None
    engine: EngineOption = "quickjs"
    store: StoreOption = None
    tenant: TenantOption = None

    @contextmanager
    def open(self, folder: str | None = None, **settings: Any) -> "Iterator[Toolbox]":
        """`settings` are the toolbox's."""
        from onbar.tools import Toolbox
        from onbar.tools.folder import existing, flow_of

        path = None if folder is None else existing(folder)
        bars = self.load()
        markets = offered_markets(bars, self.data, self.on or self.market)
        markets |= load_others(self.others, self.options(), bars)
        if self.data or self.market or self.on:
            settings.setdefault("market", next(iter(markets)))
        with open_store(self.store, self.tenant) as store:
            flow = self.flow if self.flow is not None else flow_of(store, path) if path else DEFAULT_FLOW
            with Toolbox(
                store, flow, markets=markets, tz=self.tz, folder=path, engine=self.engine, **settings
            ) as box:
                yield box

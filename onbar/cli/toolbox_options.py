"""What the commands that work on one flow share."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli import data_options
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
    """The bars from `load_bars` first, which makes them the chart's, and then the presets."""
    from onbar.market import DEFAULT_PRESET
    from onbar.tools.markets import preset_markets

    for notice in bars.warnings:
        print_warning(notice.code, notice.message)
    name = (market or DEFAULT_PRESET) if data is None else Path(data).name
    return {name: bars, **{other: source for other, source in preset_markets().items() if other != name}}


@dataclass(frozen=True, kw_only=True)
class ToolboxOptions:
    flow: FlowOption = DEFAULT_FLOW
    data: data_options.DataOption = None
    market: data_options.MarketOption = None
    tz: data_options.TzOption = None
    stamp: data_options.StampOption = None
    tf: data_options.TfOption = None
    symbol: data_options.SymbolOption = None
    dayfirst: data_options.DayfirstOption = False
    monthfirst: data_options.MonthfirstOption = False
    decimal: data_options.DecimalOption = None
    store: StoreOption = None
    tenant: TenantOption = None

    @contextmanager
    def open(self, **settings: Any) -> "Iterator[Toolbox]":
        """`settings` are the toolbox's."""
        from onbar.tools import Toolbox

        reading = {
            name: value for name, value in vars(self).items() if name not in ("flow", "store", "tenant")
        }
        markets = offered_markets(data_options.load_bars(**reading), self.data, self.market)
        with (
            open_store(self.store, self.tenant) as store,
            Toolbox(store, self.flow, markets=markets, **settings) as box,
        ):
            yield box


def with_toolbox_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so this spreads a command's first parameter into its fields."""
    shared = inspect.signature(ToolboxOptions).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def spread(**values: Any) -> None:
        command(ToolboxOptions(**{name: values.pop(name) for name in shared}), **values)

    parameters = [*own, *shared.values()]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread

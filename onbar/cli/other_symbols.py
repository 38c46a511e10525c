"""`--with SYMBOL=SOURCE`: the one place where its values become bars."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.provider_options import Window, fetch_beside, fetch_market
from onbar.core.errors import DataError, UsageError

if TYPE_CHECKING:
    from onbar.history import DataFile
    from onbar.market import Bars
    from onbar.market.reading.options import Options

WithOption = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="SYMBOL=FILE",
        help="Another symbol's bars: a file, or such as yahoo:SPY. Its options follow: FILE,tz=Asia/Tokyo.",
        rich_help_panel="Market data",
        show_default=False,
    ),
]

# Yahoo's symbols for futures and currencies end in "=F" and "=X".
_VALUE = re.compile(r"([^=]+?(?:=[A-Z])?)=(.+)", re.DOTALL)
_OWN_OPTION = re.compile(
    r",\s*(tz|stamp|opens|timeframe|tf|session|symbol|decimal|encoding|column|dayfirst|last)="
)


def resolve_others(
    values: list[str] | None,
    options: "Options",
    main: "Bars | None" = None,
    last: str | None = None,
    window: Window = (None, None),
) -> "dict[str, DataFile | Bars]":
    """`options` are those of --data. A file is left unread, since a sweep's workers read their own.

    A provider's bars are fetched to match `main`. Where there are several, `last` and `window` give the span.
    """

    def fetch(market: str, own_options: "Options", own_last: str | None) -> "Bars":
        if main is None:
            return fetch_market(market, own_options, own_last or last, window)
        return fetch_beside(market, own_options, own_last, main)

    others: dict[str, DataFile | Bars] = {}
    for value in values or []:
        if not (found := _VALUE.fullmatch(value)) or not found[1].strip():
            raise UsageError(f'--with takes SYMBOL=FILE, such as --with SPY=spy.csv, not "{value:.200}"')
        symbol, (source, *own) = found[1].strip(), _OWN_OPTION.split(found[2])
        if symbol in others:
            raise UsageError(f'--with gives "{symbol}" twice')
        try:
            own_last = dict(zip(own[::2], own[1::2], strict=True)).get("last") or None
            others[symbol] = _resolve(source, _options_for(symbol, options, own), own_last, fetch)
        except (DataError, UsageError) as error:
            raise type(error)(f"--with {symbol}: {error}") from None
    return others


def load_others(
    values: list[str] | None, options: "Options", main: "Bars | None" = None, last: str | None = None
) -> "dict[str, Bars]":
    from onbar.market import Bars

    loaded = {}
    for symbol, source in resolve_others(values, options, main, last).items():
        try:
            loaded[symbol] = source if isinstance(source, Bars) else source.read()
        except (DataError, UsageError) as error:
            repair = f"its own options follow the file, as in --with {symbol}=FILE,tf=1d,symbol={symbol}"
            raise type(error)(f"--with {symbol}: {error} ({repair})") from None
    return loaded


def _resolve(
    source: str, options: "Options", last: str | None, fetch: "Callable[[str, Options, str | None], Bars]"
) -> "DataFile | Bars":
    from onbar.history import DataFile
    from onbar.market import PRESETS, preset
    from onbar.market.fetching.lookup import names_a_market
    from onbar.market.read import shaped

    if names_a_market(source) and not os.path.lexists(source):
        return fetch(source, options, last)
    if last is not None:
        raise UsageError("last= says how much to fetch, so it needs PROVIDER:SYMBOL in place of the file")
    if source in PRESETS and not os.path.lexists(source):
        return shaped(preset(source), options)
    return DataFile(source, **vars(options))


def _options_for(symbol: str, shared: "Options", own: list[str]) -> "Options":
    """`own` has names and values in turn. An empty value drops the option of --data."""
    pairs = list(zip(own[::2], own[1::2], strict=True))
    given: dict[str, Any] = {name: value or None for name, value in pairs if name not in ("column", "last")}
    if given.get("dayfirst"):
        given["dayfirst"] = {"true": True, "false": False}.get(given["dayfirst"], given["dayfirst"])
    # These describe one market, or the columns of one file.
    apart: dict[str, Any] = {
        "symbol": symbol if shared.symbol else None,
        "columns": [value for name, value in pairs if name == "column"] or None,
        "timeframe": None,
        "tick_size": None,
    }
    return replace(shared, **apart | given)

"""`--with SYMBOL=SOURCE`: the one place where its values become bars."""

import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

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
        help="Another symbol's bars, read as --data is. Its own options follow: FILE,tz=Asia/Tokyo.",
        rich_help_panel="Market data",
        show_default=False,
    ),
]

# Yahoo's symbols for futures and currencies end in "=F" and "=X".
_VALUE = re.compile(r"([^=]+?(?:=[A-Z])?)=(.+)", re.DOTALL)
_OWN_OPTION = re.compile(
    r",\s*(tz|stamp|opens|timeframe|tf|session|symbol|decimal|encoding|column|dayfirst)="
)


def resolve_others(values: list[str] | None, options: "Options") -> "dict[str, DataFile | Bars]":
    """`options` are those of --data. A file is left unread, since a sweep's workers read their own."""
    others: dict[str, DataFile | Bars] = {}
    for value in values or []:
        if not (found := _VALUE.fullmatch(value)) or not found[1].strip():
            raise UsageError(f'--with takes SYMBOL=FILE, such as --with SPY=spy.csv, not "{value:.200}"')
        symbol, (source, *own) = found[1].strip(), _OWN_OPTION.split(found[2])
        if symbol in others:
            raise UsageError(f'--with gives "{symbol}" twice')
        try:
            others[symbol] = _resolve(source, _options_for(symbol, options, own))
        except UsageError as error:
            raise UsageError(f"--with {symbol}: {error}") from None
    return others


def load_others(values: list[str] | None, options: "Options") -> "dict[str, Bars]":
    from onbar.market import Bars

    loaded = {}
    for symbol, source in resolve_others(values, options).items():
        try:
            loaded[symbol] = source if isinstance(source, Bars) else source.read()
        except (DataError, UsageError) as error:
            repair = f"its own options follow the file, as in --with {symbol}=FILE,tf=1d,symbol={symbol}"
            raise type(error)(f"--with {symbol}: {error} ({repair})") from None
    return loaded


def _resolve(source: str, options: "Options") -> "DataFile | Bars":
    from onbar.history import DataFile
    from onbar.market import PRESETS, preset
    from onbar.market.read import shaped

    if source in PRESETS and not os.path.lexists(source):
        return shaped(preset(source), options)
    return DataFile(source, **vars(options))


def _options_for(symbol: str, shared: "Options", own: list[str]) -> "Options":
    """`own` has names and values in turn. An empty value drops the option of --data."""
    pairs = list(zip(own[::2], own[1::2], strict=True))
    given: dict[str, Any] = {name: value or None for name, value in pairs if name != "column"}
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

"""The options by which a command is given bars."""

import shlex
from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.option_groups import with_option_groups
from onbar.cli.other_symbols import WithOption, load_others
from onbar.cli.provider_options import LastOption, OnOption, Window, fetch_market, refuse_unused_last
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from pathlib import Path

    from onbar.market import Bars
    from onbar.market.reading.options import Options
    from onbar.runtime.others import Others

_PANEL = "Market data"
# Typer does not export this class, which is Click's in some versions and its own in others.
_ParseError: Any = typer.BadParameter.__base__
# A preset has no times to read, so there --tz is only the zone of the window and of what is shown.
_FOR_PRESETS = ("tz", "tf", "session", "tick_size")
_FOR_PROVIDERS = (*_FOR_PRESETS, "symbol", "timeframe")


def _option(name: str, metavar: str | None, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=_PANEL, show_default=False)


@dataclass(frozen=True, kw_only=True)
class ReadingFlags:
    """How to read a file. A flag has the name of the field of the reader's `Options` that it sets."""

    tz: Annotated[
        str | None,
        _option(
            "--tz",
            "ZONE",
            "The zone of times that name none, such as America/New_York or America/New_York+7.",
        ),
    ] = None
    stamp: Annotated[
        str | None, _option("--stamp", "open|close", "Which end of its bar a row's time is. Default: open.")
    ] = None
    opens: Annotated[
        str | None, _option("--opens", "HH:MM", "With --stamp close: when the day's first bar opens.")
    ] = None
    timeframe: Annotated[
        str | None,
        _option("--timeframe", "TIMEFRAME", "The length of the file's own bars. Default: inferred."),
    ] = None
    tf: Annotated[str | None, _option("--tf", "TIMEFRAME", "Aggregate up to this, such as 15m or 1d.")] = None
    session: Annotated[
        str | None,
        _option(
            "--session",
            "HOURS",
            'Keep these hours, and aggregate by them: XNYS, or "17:00-17:00 America/New_York Mon-Fri".',
        ),
    ] = None
    symbol: Annotated[
        str | None,
        _option(
            "--symbol", "NAME", "Which symbol, sheet or archive member to take; or a name, if it has none."
        ),
    ] = None
    dayfirst: Annotated[bool, _option("--dayfirst", None, "03/04/2024 is 3 April.")] = False
    monthfirst: Annotated[bool, _option("--monthfirst", None, "03/04/2024 is March 4.")] = False
    decimal: Annotated[
        str | None, _option("--decimal", "point|comma", "The decimal mark, where the numbers do not show it.")
    ] = None
    columns: Annotated[
        list[str] | None,
        _option("--column", "ROLE=NAME", "Which column is what: close=Last, volume=Up+Down. Repeat it."),
    ] = None
    encoding: Annotated[
        str | None,
        _option("--encoding", "NAME", "A text file's encoding, such as cp1252. Default: detected."),
    ] = None
    tick_size: Annotated[
        float | None, _option("--tick-size", "STEP", "The smallest step of the price, for ctx.tickSize.")
    ] = None

    def options(self) -> "Options":
        from onbar.market.reading.options import Options

        if self.dayfirst and self.monthfirst:
            raise UsageError("give --dayfirst or --monthfirst, not both")
        given = {each.name: getattr(self, each.name) for each in fields(ReadingFlags)}
        given["dayfirst"] = False if given.pop("monthfirst") else self.dayfirst or None
        return Options(**given)

    def refuse_without_file(self, *, has_provider: bool = False) -> None:
        """Refuses the flags that a preset market, or a provider's, has no use for."""
        usable = _FOR_PROVIDERS if has_provider else _FOR_PRESETS
        for name in (each.name for each in fields(ReadingFlags)):
            value = getattr(self, name)
            if value and name not in usable and (name, value) != ("stamp", "open"):
                flag = "column" if name == "columns" else name
                raise UsageError(f"--{flag} says how to read a file, so it needs --data FILE")


def parse_reading_flags(text: str) -> "Options":
    """Flags that were typed elsewhere than in a shell, such as "--tz Europe/Berlin --dayfirst"."""
    parser = typer.Typer(add_completion=False)
    parsed: list[ReadingFlags] = []

    @parser.command(add_help_option=False)
    @with_option_groups
    def read(flags: ReadingFlags) -> None:
        parsed.append(flags)

    try:
        words = shlex.split(text)
    except ValueError:
        raise UsageError("the data options have a quote that is not closed") from None
    try:
        typer.main.get_command(parser).main(words, "options", standalone_mode=False)
    except _ParseError as error:
        raise UsageError(error.format_message()) from None
    return parsed[0].options()


@dataclass(frozen=True, kw_only=True)
class _Source:
    data: Annotated[
        str | None,
        _option("--data", "FILE", "Bars in CSV, JSON, Parquet, Feather or xlsx; - is standard input."),
    ] = None
    market: Annotated[
        str | None,
        _option(
            "--market",
            "PRESET",
            "A synthetic market: equity-5m (the default), equity-1d, peer-5m, peer-1d, crypto-5m, fx-15m.",
        ),
    ] = None
    on: OnOption = None
    last: LastOption = None
    others: WithOption = None


@dataclass(frozen=True, kw_only=True)
class DataFlags(ReadingFlags, _Source):
    """One file, provider's market or preset market, and how to read it."""

    def load(self, window: Window = (None, None)) -> "Bars":
        """The bars that were named, else the default preset's. A provider's cover the window."""
        from onbar.market.read import read_file

        if self.data is not None and self.market is not None:
            raise UsageError("give --data or --market, not both")
        options = self.options()
        if self.on is not None:
            if self.data is not None or self.market is not None:
                raise UsageError(f"give --on or {'--market' if self.data is None else '--data'}, not both")
            self.refuse_without_file(has_provider=True)
            return fetch_market(self.on, options, self.last, window)
        refuse_unused_last(self.last)
        if self.data is not None:
            return read_file(self.data, options)
        self.refuse_without_file()
        return load_preset(self.market, options)

    def load_others(self, main: "Bars | None" = None) -> "Others":
        """The symbols of --with, for a run on `main`. Beside a preset, the presets are there too."""
        from onbar.market import DEFAULT_PRESET, preset
        from onbar.market.presets import preset_symbols
        from onbar.market.read import shaped

        options = self.options()
        is_preset = self.data is None and self.on is None
        presets = preset_symbols(preset(self.market or DEFAULT_PRESET)) if is_preset else {}

        def alike(symbol: str) -> "Bars":
            return shaped(presets[symbol](), options)

        given = load_others(self.others, options, main)
        return {**{symbol: partial(alike, symbol) for symbol in presets}, **given}


def load_preset(name: str | None, options: "Options") -> "Bars":
    from onbar.market import DEFAULT_PRESET, preset
    from onbar.market.read import shaped

    return shaped(preset(DEFAULT_PRESET if name is None else name), options)


def load_bars(data: "str | Path | None", market: str | None, **flags: Any) -> "Bars":
    return DataFlags(data=None if data is None else str(data), market=market, **flags).load()

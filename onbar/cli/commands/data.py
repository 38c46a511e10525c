"""`onbar data`: shows how a file is read."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from onbar.cli.data_options import DataFlags, ReadingFlags
from onbar.cli.option_groups import with_option_groups
from onbar.cli.provider_options import LastOption, OnOption
from onbar.cli.terminal import JsonOption, console, plain, print_json, print_warning
from onbar.core.errors import UsageError

if TYPE_CHECKING:
    from onbar.market import Bars


def register(app: typer.Typer) -> None:
    app.command()(data)


@with_option_groups
def data(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE",
            help="CSV, JSON, Parquet, Feather or xlsx; - is standard input.",
            show_default=False,
        ),
    ] = None,
    on: OnOption = None,
    last: LastOption = None,
    *,
    reading: ReadingFlags,
    as_json: JsonOption = False,
) -> None:
    """Show how a file of bars is read, or what a provider has."""
    from onbar.market.anomalies import anomalies

    if (file is None) == (on is None):
        raise UsageError("give a FILE or --on PROVIDER:SYMBOL" + ("" if file is None else ", not both"))
    bars = DataFlags(data=file, on=on, last=last, **vars(reading)).load()
    ends = {"first": _bar(bars, 0), "last": _bar(bars, -1)}
    notes = anomalies(bars)
    if as_json:
        warnings = [warning.to_dict() for warning in bars.warnings]
        print_json(
            {
                "bars": len(bars),
                "timeframe": bars.timeframe,
                "symbol": bars.symbol,
                **ends,
                "extra": list(bars.extra),
                "warnings": warnings,
                "notes": [note.to_dict() for note in notes],
            }
        )
        return
    _print_summary(bars, ends)
    for warning in (*bars.warnings, *notes):
        print_warning(warning.code, warning.message)


def _bar(bars: "Bars", index: int) -> dict[str, Any]:
    from onbar.market.bars import FIELDS
    from onbar.market.trading_dates import date_at

    bar = {name: getattr(bars, name)[index].item() for name in ("time", *FIELDS)}
    date = date_at(bars, bar["time"])
    return bar if date is None else {**bar, "trading_date": date}


def _print_summary(bars: "Bars", ends: dict[str, dict[str, Any]]) -> None:
    from onbar.market.bars import FIELDS
    from onbar.market.timeframe import format_time

    is_daily = bars.trading_date is not None
    rows = [["", *(["date"] if is_daily else []), "opens at", *FIELDS]]
    for end, bar in ends.items():
        when = [*([bar["trading_date"]] if is_daily else []), format_time(bar["time"])]
        rows.append([end, *when, *(str(bar[name]).removesuffix(".0") for name in FIELDS)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    out = console()
    count = f"{len(bars):,} {'bar' if len(bars) == 1 else 'bars'} of {bars.timeframe}"
    out.print(plain(f"{bars.symbol}: {count}" if bars.symbol else count, "bold"))
    # Not a Rich table, which would cut digits off on a narrow terminal.
    for row in rows:
        line = "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))
        out.print(plain(line, "dim" if row is rows[0] else ""))
    if bars.extra:
        out.print(plain(f"Other columns, for columns.use: {', '.join(bars.extra)}"))

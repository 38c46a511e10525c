"""What a definition needs of its bars, which is checked before the first."""

from collections.abc import Collection, Iterator

from onbar.core.diagnostics import Position, did_you_mean
from onbar.core.manifest import Manifest
from onbar.market import Bars, Timeframe
from onbar.market.extra import find_column
from onbar.runtime.others import OtherSymbols

_NAMES_LISTED = 12


def unmet_needs(manifest: Manifest, bars: Bars, others: OtherSymbols) -> Iterator[tuple[str, Position]]:
    own, meant = Timeframe.parse(bars.timeframe), manifest.bar_timeframes
    if meant and own not in map(Timeframe.parse, meant):
        longer = next((tf for tf in meant if is_multiple(tf, own)), None)
        repair = f"aggregate them with --tf {longer}" if longer else "give such bars"
        message = (
            f'the definition is meant for bars of {_listed(meant)}, and these are "{own}"; '
            f"{repair}, or change timeframes in meta"
        )
        yield message, manifest.site
    for use in manifest.timeframes:
        if not is_multiple(use.tf, own):
            message = (
                f'the timeframe "{use.tf}" is not a whole multiple of the bars\' own, "{own}"; '
                "choose one that is, or run on shorter bars"
            )
            yield message, use.site
    for other in manifest.symbols:
        if others.sample(other.symbol) is None:
            yield _missing_symbol(other.symbol, others.offered), other.site
    for column in manifest.columns:
        if find_column(bars.extra, column.name) is None:
            yield _missing_column(bars, column.name), column.site


def is_multiple(tf: str, timeframe: Timeframe) -> bool:
    try:
        return Timeframe.parse(tf).is_multiple_of(timeframe)
    except ValueError:
        return False


def _missing_symbol(symbol: str, offered: list[str]) -> str:
    known = f"; {did_you_mean(symbol, offered) or f'there are {_listed(offered)}'}" if offered else ""
    return (
        f'the symbol "{symbol}" has no bars: give them with --with {symbol}=FILE '
        f'(in Python, others={{"{symbol}": bars}}){known}'
    )


def _missing_column(bars: Bars, name: str) -> str:
    known = f"; {did_you_mean(name, bars.extra) or f'there are {_listed(bars.extra)}'}" if bars.extra else ""
    return (
        f'the bars have no column "{name}": give --data a file with that column, holding only numbers and '
        f"blanks (in Python, Bars.extra){known}"
    )


def _listed(names: Collection[str]) -> str:
    return ", ".join(f'"{name:.60}"' for name in list(names)[:_NAMES_LISTED]) + ", …" * (
        len(names) > _NAMES_LISTED
    )

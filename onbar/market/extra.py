"""Extra columns, such as open interest: finding one by name, and joining its values into longer bars."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from onbar.market.columns import AnyBars, Values
from onbar.market.words import words_of

_TOTALS = {"volume", "trades", "transactions", "turnover", "count", "amount"}


def find_column(names: Iterable[str], wanted: str) -> str | None:
    """The name itself, else the only one that differs from it in case and punctuation alone."""
    names = list(names)
    if wanted in names:
        return wanted
    key = "".join(words_of(wanted))
    found = [name for name in names if "".join(words_of(name)) == key]
    return found[0] if key and len(found) == 1 else None


def with_columns(bars: AnyBars, wanted: Iterable[str]) -> AnyBars:
    """The bars with only those extra columns, under those names. One that they lack is left out."""
    found = {name: find_column(bars.extra, name) for name in wanted}
    return bars._with(extra={name: bars.extra[own] for name, own in found.items() if own is not None})


def is_total(name: str) -> bool:
    """Whether a column counts what happened within its bar. Any other is a level, read at the close."""
    return not _TOTALS.isdisjoint(words_of(name))


def joined_values(name: str, values: Values, firsts: NDArray[np.intp]) -> Values:
    """For each run that starts at one of `firsts`, the sum of a total, or the last value of a level."""
    known = ~np.isnan(values)
    latest = np.maximum.reduceat(np.where(known, np.arange(len(values)), -1), firsts)
    joined = np.add.reduceat(np.nan_to_num(values), firsts) if is_total(name) else values[latest]
    return np.where(latest < 0, np.nan, joined)

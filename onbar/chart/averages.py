"""Moving windows over a column. Each result is as long as its input, and NaN until it has enough values."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Column = NDArray[np.float64]


def _series(values: Column) -> "pd.Series[float]":
    import pandas as pd

    return pd.Series(values, dtype="float64")


def average(values: Column, period: int, kind: Literal["sma", "ema", "rma"]) -> Column:
    """Leading NaN is skipped. The two recursive kinds are seeded with the first SMA, as in TA-Lib."""
    simple = _series(values).rolling(period).mean().to_numpy(np.float64)
    known = np.flatnonzero(~np.isnan(simple))
    if kind == "sma" or not len(known):
        return simple
    seed = known[0]
    seeded = np.concatenate([simple[: seed + 1], values[seed + 1 :]])
    weight = 2 / (period + 1) if kind == "ema" else 1 / period
    return _series(seeded).ewm(alpha=weight, adjust=False).mean().to_numpy(np.float64)


def deviation(values: Column, period: int) -> Column:
    """The moving standard deviation of the population, not of a sample."""
    return _series(values).rolling(period).std(ddof=0).to_numpy(np.float64)


def highest(values: Column, period: int) -> Column:
    return _series(values).rolling(period).max().to_numpy(np.float64)


def lowest(values: Column, period: int) -> Column:
    return _series(values).rolling(period).min().to_numpy(np.float64)


def running_total(values: Column, groups: NDArray[np.int64]) -> Column:
    """Starts again with each group."""
    return np.asarray(_series(values).groupby(groups).cumsum(), np.float64)


def previous(values: Column) -> Column:
    return _series(values).shift().to_numpy(np.float64)

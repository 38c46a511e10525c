"""Support and resistance, from swings that cluster at one price."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from onbar.chart.averages import Column, highest
from onbar.chart.readings import latest_atr
from onbar.core.errors import UsageError
from onbar.market import Bars


@dataclass(frozen=True)
class SwingLevel:
    price: float
    kind: Literal["support", "resistance"]
    touches: int
    last_touch_ms: int


def find_swing_levels(bars: Bars, strength: int = 3, max_levels: int = 6) -> list[SwingLevel]:
    """The most touched first, then the latest touched. There are none until ATR(14) has a value.

    A swing is a high above, or a low below, those of the `strength` bars on each side. Going up by price,
    a swing joins a cluster while it is within half the latest ATR(14) of that cluster's lowest swing.
    """
    for name, value in (("strength", strength), ("max_levels", max_levels)):
        if not isinstance(value, int | np.integer) or value < 1:
            raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}")
    atr = latest_atr(bars)
    strength = int(strength)
    if atr is None:
        return []
    swings = [(float(bars.high[i]), int(bars.time[i])) for i in _peaks(bars.high, strength)]
    swings += [(float(bars.low[i]), int(bars.time[i])) for i in _peaks(-bars.low, strength)]
    clusters: list[list[tuple[float, int]]] = []
    for price, time in sorted(swings):
        if not clusters or price - clusters[-1][0][0] > atr / 2:
            clusters.append([])
        clusters[-1].append((price, time))
    levels = [_level(cluster, float(bars.close[-1])) for cluster in clusters if len(cluster) > 1]
    return sorted(levels, key=lambda level: (-level.touches, -level.last_touch_ms))[:max_levels]


def _peaks(values: Column, strength: int) -> list[int]:
    ceiling = highest(values, strength)
    middle = np.arange(strength, len(values) - strength)
    return list(middle[values[middle] > np.maximum(ceiling[middle - 1], ceiling[middle + strength])])


def _level(cluster: list[tuple[float, int]], last_close: float) -> SwingLevel:
    prices, times = zip(*cluster, strict=True)
    mean = fmean(prices)
    return SwingLevel(mean, "resistance" if mean > last_close else "support", len(cluster), max(times))

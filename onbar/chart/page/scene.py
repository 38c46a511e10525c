"""The parts from which scenes are made. js/scene.d.ts gives the shape of each."""

import base64
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from onbar.chart.averages import Column
from onbar.market import Bars, Timeframe
from onbar.market.bars import FIELDS

if TYPE_CHECKING:
    from onbar.runtime import BarColors

Scene = dict[str, Any]
UP, DOWN = "#089981", "#f23645"
_MOST_DECIMALS = 12


def packed(values: ArrayLike) -> str:
    return base64.b64encode(np.asarray(values, dtype="<f8").tobytes()).decode()


def packed_colors(colors: "BarColors") -> Scene:
    codes = colors.codes.astype(colors.codes.dtype.newbyteorder("<"))
    text = base64.b64encode(codes.tobytes()).decode()
    return {"palette": list(colors.palette), "codes": text, "codeBytes": codes.itemsize}


def decimals_for(values: Column, digits: int) -> int:
    """Enough places to show that many significant digits of a typical value, and at least two."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes):
        return 2
    return min(_MOST_DECIMALS, max(2, digits - 1 - math.floor(math.log10(np.quantile(sizes, 0.5)))))


def price_decimals(bars: Bars) -> int:
    """The places that the prices are quoted in. Adjusted prices have no end of them, so those are cut."""
    prices = bars.close[-1000:]
    for places in range(2, decimals_for(prices, 6) + 1):
        if np.allclose(prices.round(places), prices, rtol=1e-7, atol=0):
            return places
    return decimals_for(prices, 5)


def market_scene(bars: Bars) -> Scene:
    return {
        "symbol": bars.symbol,
        "timeframe": bars.timeframe,
        "stepMs": Timeframe.parse(bars.timeframe).ms,
        "synthetic": bars.synthetic,
        "decimals": price_decimals(bars),
        "columns": {name: packed(getattr(bars, name)) for name in ("time", *FIELDS)},
        "tradingDates": None if bars.trading_date is None else packed(bars.trading_date),
    }


def plot(values: Column, bars: Bars, color: str | None, width: float = 1.5, kind: str = "line") -> Scene:
    """`values` start at the first of `bars`."""
    return {
        "kind": kind,
        "color": color,
        "width": width,
        "start": int(bars.time[0]),
        "values": packed(values),
        "decimals": decimals_for(values, 3),
    }

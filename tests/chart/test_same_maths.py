"""What the chart draws in Python equals what a definition computes in JavaScript."""

import numpy as np
import pytest

from onbar.chart import indicators, state
from onbar.market import Bars, preset
from onbar.stdlib import BUILT_INS

BARS = preset("crypto-5m")[:700]
FLAT = Bars(BARS.time[:90], *[np.full(90, 0.1)] * 4, np.arange(90) % 2, timeframe="5m")


def average(kind, source):
    settings = state.MovingAverage(id="", ma_type=kind, period=21, source=source)
    return lambda bars: indicators.moving_average(bars, settings)


def field(function, settings, name):
    return lambda bars: getattr(function(bars, settings), name)


def vwap(minutes):
    return lambda bars: indicators.vwap(bars, state.Vwap(reset_minutes=minutes))


PAIRS = {
    **{
        f'{kind}(21, {{ source: "{source}" }})': average(kind, source)
        for kind in ("sma", "ema")
        for source in ("close", "open", "high", "low", "hl2", "hlc3", "ohlc4")
    },
    "rsi(14)": field(indicators.rsi, state.Rsi(), "rsi"),
    "atr(14)": lambda bars: indicators.atr(bars, state.Atr()),
    'vwap({ period: "day", open: "00:00", close: "24:00", tz: "UTC" })': vwap(0),
    'vwap({ period: "day", open: "13:30", close: "13:30", tz: "UTC" })': vwap(810),
    **{
        f"macd(12, 26, 9).{n}": field(indicators.macd, state.Macd(), n)
        for n in ("macd", "signal", "histogram")
    },
    **{
        f"bollinger(20, 2).{name}": field(indicators.bollinger_bands, state.BollingerBands(), name)
        for name in ("upper", "middle", "lower")
    },
    **{
        f"ichimoku(9, 26, 52, 26).{theirs}": field(indicators.ichimoku, state.Ichimoku(), ours)
        for theirs, ours in {
            "tenkan": "tenkan",
            "kijun": "kijun",
            "spanA": "span_a",
            "spanB": "span_b",
        }.items()
    },
}


@pytest.mark.parametrize("bars", [BARS, FLAT], ids=["moving", "flat"])
def test_every_series_equals_its_namesake_in_ctx_ta(runtime, bars):
    declarations = "".join(
        f'outputs.declare({{ id: "o{index}", kind: "line" }});\n' for index in range(len(PAIRS))
    )
    values = ", ".join(f"o{index}: ctx.ta.{call}" for index, call in enumerate(PAIRS))
    source = f'meta({{ kind: "indicator" }});\n{declarations}'
    source += f"export function onBar(ctx) {{ return {{ {values} }}; }}"
    result = runtime.run({"main.js": source}, bars)
    assert result.status == "ok", (result.issues, result.failures)
    for index, (call, python) in enumerate(PAIRS.items()):
        theirs = result.outputs[f"o{index}"]["values"]
        assert np.isfinite(theirs[-1]), call
        np.testing.assert_allclose(python(bars)[: len(bars)], theirs, rtol=1e-9, atol=1e-7, err_msg=call)


@pytest.mark.parametrize("fill", ["close", "wick"])
def test_fair_value_gaps_equal_the_built_in(runtime, fill):
    result = runtime.run(BUILT_INS.resolve("fair-value-gaps", 1), BARS, {"fillType": fill})
    settings = state.FairValueGaps(max_bars_back=len(BARS), fill_type=fill, delete_after_fill=False)
    ours = [
        (gap.direction, BARS.time[gap.created], gap.top, gap.bottom, gap.filled and BARS.time[gap.filled])
        for gap in indicators.fair_value_gaps(BARS, settings)
    ]
    theirs = [
        (direction, item["created_at"], item["top"], item["bottom"], item["ended_at"])
        for direction in ("bullish", "bearish")
        for item in result.outputs[direction]["items"]
    ]
    assert len(ours) > 20
    assert sorted(ours) == sorted(theirs)

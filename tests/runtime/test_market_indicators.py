"""The built-in levels, structure and relative volume, against plain pandas and values worked out by hand."""

import numpy as np
import pandas as pd
import pytest

import onbar
from onbar.stdlib import BUILT_INS

NEW_YORK = "America/New_York"
ALL_DAY = {"open": "00:00", "close": "24:00", "tz": "UTC"}
# They begin inside a day, a week and a month, and the intraday bars cross the clock change of March.
INTRADAY, DAILY = onbar.preset("equity-5m")[100:5500], onbar.preset("equity-1d")[2:400]
PERIODS = {"day": "D", "week": "W", "month": "M"}
each_market = pytest.mark.parametrize("bars", [INTRADAY, DAILY], ids=["5m", "1d"])


def outputs(runtime, id, bars, **params):
    result = runtime.run(BUILT_INS.resolve(id, 1), bars, params)
    assert (result.status, result.warnings) == ("ok", [])
    return result.outputs


def assert_lines(found, expected):
    assert set(found) == set(expected)
    for id, values in expected.items():
        assert np.isfinite(values).any()
        np.testing.assert_allclose(found[id]["values"], values, rtol=1e-9, err_msg=id)


def previous(bars, period):
    frame = bars.to_frame().tz_convert(NEW_YORK).tz_localize(None)
    keys = frame.index.to_period(PERIODS[period])
    whole = frame.groupby(keys).agg({"open": "first", "high": "max", "low": "min", "close": "last"})
    if not (bars is DAILY and period == "day"):
        whole.iloc[0] = np.nan
    return whole.shift().loc[keys]


@each_market
@pytest.mark.parametrize("period", PERIODS)
def test_previous_levels(runtime, bars, period):
    last = previous(bars, period)
    expected = {**last, "middle": (last.high + last.low) / 2}
    assert_lines(outputs(runtime, "previous-levels", bars, period=period), expected)


@each_market
def test_classic_pivots(runtime, bars):
    _, high, low, close = previous(bars, "week").to_numpy().T
    p = (high + low + close) / 3
    expected = {"pivot": p, "r1": 2 * p - low, "r2": p + high - low, "r3": high + 2 * (p - low)}
    expected |= {"s1": 2 * p - high, "s2": p - high + low, "s3": low - 2 * (high - p)}
    assert_lines(outputs(runtime, "floor-pivots", bars, period="week"), expected)


def daily(rows):
    index = pd.date_range("2024-01-01", periods=len(rows), tz="UTC")
    return onbar.Bars.from_frame(pd.DataFrame(rows, index, ["open", "high", "low", "close"]).assign(volume=1))


@pytest.mark.parametrize(
    ("method", "levels"),
    [
        ("classic", [101, 108, 113, 120, 96, 89, 84]),
        ("fibonacci", [101, 105.584, 108.416, 113, 96.416, 93.584, 89]),
        ("camarilla", [101, 104.1, 105.2, 106.3, 101.9, 100.8, 99.7]),
    ],
)
def test_pivots_by_hand(runtime, method, levels):
    found = outputs(runtime, "floor-pivots", daily([[100, 106, 94, 103]] + [[1, 1, 1, 1]] * 2), method=method)
    assert [line["values"][1] for line in found.values()] == pytest.approx(levels)


def test_a_days_levels_are_not_taken_from_weekly_bars(runtime):
    frame = pd.DataFrame(
        1, pd.date_range("2024-01-01", periods=5, freq="7D"), ["open", "high", "low", "close"]
    )
    result = runtime.run(BUILT_INS.resolve("previous-levels", 1), onbar.Bars.from_frame(frame))
    assert "1w bars are longer than a day" in result.failures[0].message


def test_supertrend(runtime):
    frame = DAILY.to_frame()
    before = frame.close.shift()
    ranges = (np.fmax(frame.high, before) - np.fmin(frame.low, before)).to_numpy()
    stops, trends = np.full((2, len(frame)), np.nan)
    atr, upper, lower, trend = ranges[:7].mean(), np.inf, -np.inf, -1
    for i, bar in list(enumerate(frame.itertuples()))[6:]:
        atr = atr if i == 6 else (6 * atr + ranges[i]) / 7
        top, bottom = (bar.high + bar.low) / 2 + np.array([2, -2]) * atr
        upper = top if before.iloc[i] > upper else min(top, upper)
        lower = bottom if before.iloc[i] < lower else max(bottom, lower)
        if i > 6 and (bar.close > upper if trend < 0 else bar.close < lower):
            trend = -trend
        stops[i], trends[i] = lower if trend > 0 else upper, trend
    found = outputs(runtime, "supertrend", DAILY, factor=2, period=7)
    assert_lines(found, {"supertrend": stops, "trend": trends})


def breaks(bars, n):
    """The bar, direction, swing bar and price of each swing that a close passed while it was the latest."""
    frame, found = bars.to_frame().reset_index(drop=True), []
    for sign, prices in ((1, frame.high), (-1, frame.low)):
        sides = (sign * prices).rolling(n).max()
        swings = frame.index[(sign * prices > sides.shift()) & (sign * prices > sides.shift(-n))]
        for swing, following in zip(swings, [*swings[1:], len(frame)], strict=True):
            beyond = (sign * frame.close > sign * prices[swing]).loc[swing + n + 1 : following + n]
            if beyond.any():
                found.append((beyond.idxmax(), sign, swing, prices[swing]))
    return sorted(found)


def test_market_structure(runtime):
    time, expected = DAILY.time, {"bullish": [], "bearish": []}
    trend = np.full(len(DAILY), np.nan)
    for at, sign, swing, price in breaks(DAILY, 3):
        label = "CHoCH" if trend[at] == -sign else "BOS"
        expected["bullish" if sign > 0 else "bearish"].append((time[swing], time[at], time[at], price, label))
        trend[at:] = sign
    found = outputs(runtime, "market-structure", DAILY, strength=3)
    np.testing.assert_array_equal(found["trend"]["values"], trend)
    fields = ("start", "created_at", "ended_at", "price", "label")
    for id, items in expected.items():
        assert {item[-1] for item in items} == {"BOS", "CHoCH"}
        assert [tuple(item[field] for field in fields) for item in found[id]["items"]] == items


@pytest.mark.parametrize("fill", ["close", "wick"])
def test_order_blocks(runtime, fill):
    bars, expected = DAILY, {1: [], -1: []}
    for at, sign, swing, _ in breaks(bars, 3):
        against = [i for i in range(swing, at) if sign * (bars.close[i] - bars.open[i]) < 0]
        for i in against[-1:]:
            wicks = bars.low if sign > 0 else bars.high
            passed = np.flatnonzero(sign * (wicks if fill == "wick" else bars.close) < sign * wicks[i])
            end = next(iter(bars.time[passed[passed > at]]), None)
            expected[sign].append((bars.time[i], bars.time[at], end, bars.high[i], bars.low[i]))
    found = outputs(runtime, "order-blocks", bars, strength=3, fillType=fill)
    fields = ("start", "created_at", "ended_at", "top", "bottom")
    for id, sign in (("bullish", 1), ("bearish", -1)):
        assert len(expected[sign]) > 5
        assert [tuple(item[field] for field in fields) for item in found[id]["items"]] == expected[sign]


def test_a_flow_reads_a_break_on_its_bar(runtime):
    source = """meta({ kind: "flow" });
const use = { indicatorId: "market-structure", version: 1, alias: "structure", params: { strength: 1 } };
const structure = indicators.use(use);
events.declare({ id: "broke" });
export function onBar(ctx) {
  for (const outputId of ["bullish", "bearish"]) {
    const { created } = structure.lifecycle({ outputId, at: ctx.time });
    for (const { label, price } of created) ctx.emit("broke", { label, price });
  }
}"""
    # The close of 12 only meets the swing high, and 13 passes it. Then 9 passes the swing low of 10.
    bars = daily([[price] * 4 for price in (11, 12, 10, 12, 13, 9)])
    events = runtime.run({"main.js": source}, bars).events
    assert [(each.bar_index, each.label, each.price) for each in events] == [(4, "BOS", 12), (5, "CHoCH", 10)]


@each_market
def test_relative_volume(runtime, bars):
    volume = bars.to_frame().tz_convert(NEW_YORK).volume
    whole = volume if bars is DAILY else volume[volume.index.date != volume.index.date[0]]
    expected = {}
    for id, values in (("bar", whole), ("cumulative", whole.groupby(whole.index.date).cumsum())):
        usual = values.groupby(values.index.time).transform(lambda same: same.shift().rolling(4).mean())
        expected[id] = (values / usual).reindex(volume.index)
    assert_lines(outputs(runtime, "relative-volume", bars, days=4), expected)


def test_relative_volume_goes_by_the_wall_clock(runtime):
    index = pd.date_range("2024-11-01", "2024-11-05", freq="1h", tz=NEW_YORK)
    frame = pd.DataFrame(1, index, ["open", "high", "low", "close"]).assign(volume=index.hour + 1)
    hours = ALL_DAY | {"tz": NEW_YORK}
    found = outputs(runtime, "relative-volume", onbar.Bars.from_frame(frame), days=1, **hours)
    np.testing.assert_array_equal(found["bar"]["values"], [np.nan] * 24 + [1] * (len(index) - 24))


@pytest.mark.parametrize(("id", "line"), [("floor-pivots", "r1"), ("relative-volume", "cumulative")])
def test_a_window_has_the_values_of_the_full_run(runtime, id, line):
    window = runtime.run(BUILT_INS.resolve(id, 1), INTRADAY, start="2024-03-11").outputs[line]["values"]
    assert np.isfinite(window).all()
    np.testing.assert_array_equal(window, outputs(runtime, id, INTRADAY)[line]["values"][-len(window) :])

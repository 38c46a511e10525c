"""The ta functions that follow Pine Script: against its own values, then TA-Lib or pandas."""

import numpy as np
import pandas as pd
import pytest
import talib

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import candles, codes, define, failure_of, minutes, observe
from tests.runtime.test_ta import series as values_of
from tests.runtime.test_ta import wilder

TOP = """
const of = (id, compute) => series.declare({ id, compute });
const ema5 = of("ema5", (c) => c.ta.ema(5)), ema10 = of("ema10", (c) => c.ta.ema(10));
const ema11 = of("ema11", (c) => c.ta.ema(11)), ema20 = of("ema20", (c) => c.ta.ema(20));
const sma7 = of("sma7", (c) => c.ta.sma(7)), sma14 = of("sma14", (c) => c.ta.sma(14));
const sma20 = of("sma20", (c) => c.ta.sma(20));
const crossed = of("crossed", (c) => c.ta.cross(sma7, sma14));
const DAY = { period: "day", open: "17:00", close: "17:00", tz: "America/New_York" };
const begins = (hours) => of(`h${hours}`, (c) => c.barIndex > 0 && (c.time / 36e5 + 3) % hours === 0);
const fourHours = begins(4), sixHours = begins(6);
"""
CLOSE = '{ source: "close" }'
# By file: each column's header, and the same in onbar.
PINE = {
    "accdist+pvi+pvt+wad+wvad": {"ta.accdist": "accdist()"},
    "cci+cmo+cog": {"ta.cmo(close, 20)": "cmo(20)", "ta.cci(close, 20)": f"cci(20, {CLOSE})"},
    "correlation": {"correlation": "correlation(ema10, 20, { source: sma20 })"},
    "cross": {
        f"ta.{name}(ema1, ema2)": f"{name}(ema5, ema11) * {shown}"
        for name, shown in (("cross", 0.5), ("crossover", 1), ("crossunder", -1))
    },
    "dmi": {
        f"ta.dmi(17, 14).{theirs}": f"dmi(17, 14).{ours}"
        for theirs, ours in (("dip", "plus"), ("dim", "minus"), ("adx", "adx"))
    },
    "falling+rising": {
        "ta.falling(ema, 5)": "falling(5, { source: ema20 }) * -1",
        "ta.rising(ema, 5)": "rising(5, { source: ema20 }) * 1",
    },
    "highest+lowest": {
        f"ta.{side}bars({theirs}10)": f"{side}Bars(10, {ours}) * -1"
        for side in ("highest", "lowest")
        for theirs, ours in (("", "{}"), ("close, ", CLOSE))
    },
    "iii+nvi+obv": {"ta.obv": "obv()"},
    "kc": {
        f"ta.kc(close, 20, 2).{theirs}": f"keltner(20, 2).{ours}"
        for theirs, ours in (("base", "middle"), ("upper", "upper"), ("lower", "lower"))
    },
    "linreg": {f"ta.linreg(close, 20, {offset})": f"linreg(20, {offset})" for offset in (0, 10)},
    "ma": {
        "ta.rma(hlcc4, 5)": 'rma(5, { source: "hlcc4" })',
        "ta.alma(close, 5, 0.85, 6)": "alma(5, 0.85, 6)",
        "ta.alma(close, 10, 0.55, 12)": "alma(10, 0.55, 12)",
        "ta.hma(close, 9)": "hma(9)",
        "ta.hma(close, 20)": "hma(20)",
        "ta.swma(hlc3)": 'swma({ source: "hlc3" })',
        "ta.vwma(close, 20)": "vwma(20)",
    },
    "mfi+rsi+stoch": {"ta.mfi(close, 14)": f"mfi(14, {CLOSE})"},
    "min+max+median+mode": {"median(close)": "median(20)"},
    "pivot": {
        f"ta.pivot{side.lower()}({theirs}10, 5)": f"pivot{side}(10, 5, {{ {ours} }})?.price ?? NaN"
        for side in ("High", "Low")
        for theirs, ours in (("", 'ties: "left"'), ("close, ", 'ties: "left", source: "close"'))
    },
    "ppp": {
        "ta.percentile_linear_interpolation(close, 20, 30)": "percentile(20, 20)",
        "ta.percentrank(close, 33)": "percentRank(33)",
    },
    "sar": {"ta.sar(0.02, 0.02, 0.2)": "sar(0.02, 0.02, 0.2)"},
    "supertrend": {
        "ta.supertrend(3, 10).up": "supertrend(3, 10).isUp ? ctx.ta.supertrend(3, 10).value : NaN",
        # Pine's first bar has a 0, which stands for no value.
        "ta.supertrend(3, 10).down": "supertrend(3, 10).isUp ? NaN "
        ": ctx.barIndex && ctx.ta.supertrend(3, 10).value",
    },
    "tr": {"ta.tr": "tr()"},
    "tsi": {"ta.tsi(close, 12, 26)": "tsi(12, 26)"},
    "valuewhen": {"ta.valuewhen(ta.cross(slow, fast), close, 1)": 'valueWhen(crossed, "close", 1)'},
    "vwap": {
        "ta.vwap(close)": "vwapBands(DAY, 2).middle",
        "ta.vwap(close, timeframe.change(&quot;240&quot;))": "vwapBands(fourHours, 2).middle",
        **{
            f"ta.vwap(close, timeframe.change(&quot;360&quot;), 2.0).{theirs}": (
                f"vwapBands(sixHours, 2).{ours}"
            )
            for theirs, ours in (("vwap", "middle"), ("upper_band", "upper"), ("lower_band", "lower"))
        },
    },
    "wpr": {"ta.wpr(20)": "wpr(20)"},
}


def assert_close(found, expected, call, tolerance=1e-9):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=tolerance, err_msg=call)


@pytest.mark.parametrize("name", PINE)
def test_equals_pine(runtime, shared, name):
    reference = pd.read_csv(shared / "data" / "reference" / "tradingview" / f"{name}.csv")
    bars = onbar.Bars.from_frame(reference[["time", "open", "high", "low", "close", "Volume"]])
    found = values_of(runtime, [f"ctx.ta.{call}" for call in PINE[name].values()], bars, top=TOP)
    for (column, call), values in zip(PINE[name].items(), found, strict=True):
        # Pine's correlation subtracts large squares, and so is itself 2e-8 from numpy's.
        assert_close(values, reference[column], call, 3e-8 if name == "correlation" else 1e-9)


def rolling(x, n, measure):
    windows = np.lib.stride_tricks.sliding_window_view(x, n)
    return np.concatenate([np.full(n - 1, np.nan), measure(windows)])


def averaged(x, weights):
    return rolling(x, len(weights), lambda windows: windows @ weights / np.sum(weights))


def of_source(x, bars):
    """By call, where $ stands for the options: what the source x gives."""
    high, low, close, volume = (np.array(bars[name]) for name in ("high", "low", "close", "volume"))
    s, step = pd.Series(x), np.diff(x, prepend=np.nan)
    rsi = talib.RSI(x, 7)
    ranges = talib.TRANGE(high, low, close)
    flows = [talib.SUM(np.where(against, 0, x * volume), 9) for against in (step <= 0, step >= 0)]
    return {
        "sma(9, $)": talib.SMA(x, 9),
        "ema(9, $)": talib.EMA(x, 9),
        "rma(9, $)": wilder(x, 9),
        "wma(9, $)": talib.WMA(x, 9),
        "rsi(7, $)": rsi,
        "highest(9, $)": talib.MAX(x, 9),
        "lowest(9, $)": talib.MIN(x, 9),
        "stdev(9, $)": rolling(x, 9, lambda w: w.std(1)),
        "macd(3, 9, 4, $).signal": talib.EMA(talib.EMA(x, 3) - talib.EMA(x, 9), 4),
        "bollinger(9, 2, $).upper": talib.SMA(x, 9) + 2 * rolling(x, 9, lambda w: w.std(1)),
        "stochastic(9, 2, 3, $).d": talib.STOCH(high, low, x, 9, 2, 0, 3, 0)[1],
        "pivotHigh(2, 1, $)?.price ?? NaN": rolling(
            x, 4, lambda w: np.where(w[:, 2] > w[:, [0, 1, 3]].max(1), w[:, 2], np.nan)
        ),
        "change(3, $)": talib.MOM(x, 3),
        "roc(3, $)": talib.ROC(x, 3),
        "sum(9, $)": talib.SUM(x, 9),
        "cum($)": x.cumsum(),
        "vwma(9, $)": talib.SUM(x * volume, 9) / talib.SUM(volume, 9),
        "hma(11, $)": talib.WMA(2 * talib.WMA(x, 5) - talib.WMA(x, 11), 3),
        "alma(9, 0.75, 3, $)": averaged(x, np.exp(-((np.arange(9) - 6) ** 2) / 18)),
        "swma($)": averaged(x, [1, 2, 2, 1]),
        "dema(9, $)": talib.DEMA(x, 9),
        "tema(9, $)": talib.TEMA(x, 9),
        "linreg(9, 0, $)": talib.LINEARREG(x, 9),
        "linreg(9, -1, $)": talib.TSF(x, 9),
        "variance(9, $)": rolling(x, 9, lambda w: w.var(1)),
        "dev(9, $)": rolling(x, 9, lambda w: abs(w - w.mean(1, keepdims=True)).mean(1)),
        "median(9, $)": s.rolling(9).median(),
        "median(8, $)": s.rolling(8).median(),
        "percentile(9, 30, $)": rolling(x, 9, lambda w: np.percentile(w, 30, axis=1, method="hazen")),
        "percentile(9, 100, $)": talib.MAX(x, 9),
        "percentRank(9, $)": rolling(x, 10, lambda w: 100 * (w[:, :9] <= w[:, 9:]).mean(1)),
        'correlation("volume", 9, $)': s.rolling(9).apply(lambda w: np.corrcoef(w, volume[w.index])[0, 1]),
        "cci(9, $)": talib.CCI(x, x, x, 9),
        "cmo(9, $)": 100 * talib.SUM(step, 9) / talib.SUM(abs(step), 9),
        "mfi(9, $)": 100 - 100 * flows[1] / (flows[0] + flows[1]),
        "wpr(9, $)": talib.WILLR(high, low, x, 9),
        "tsi(4, 9, $)": talib.EMA(talib.EMA(step, 9), 4) / talib.EMA(talib.EMA(abs(step), 9), 4),
        "stochRsi(7, 9, 2, 3, $).k": talib.SMA(talib.STOCHRSI(x, 7, 9, 1)[0], 2),
        "stochRsi(7, 9, 2, 3, $).d": talib.SMA(talib.SMA(talib.STOCHRSI(x, 7, 9, 1)[0], 2), 3),
        "keltner(9, 1.5, $).lower": talib.EMA(x, 9) - 1.5 * talib.EMA(ranges, 9),
        "obv($)": np.where(np.isnan(step), np.nan, talib.OBV(x, volume) - volume[0]),
        'vwapBands("close", 2, $).upper': x,
        "rising(3, $) || NaN": np.where(pd.Series(step > 0).rolling(3).sum() == 3, 1, np.nan),
        "falling(3, $) || NaN": np.where(pd.Series(step < 0).rolling(3).sum() == 3, 1, np.nan),
    }


def of_bars(bars):
    opens, high, low, close, volume = (np.array(bars[name]) for name in bars.columns[-5:])
    middle = (opens + high + low + close) / 4
    first = pd.Series([(opens[0] + close[0]) / 2, *middle[:-1]]).ewm(alpha=0.5, adjust=False).mean()
    is_up, index = close > opens, pd.Series(np.arange(len(close)))
    return {
        "tr()": talib.TRANGE(high, low, close),
        "accdist()": talib.AD(high, low, close, volume),
        "cci(9)": talib.CCI(high, low, close, 9),
        "donchian(9).middle": talib.MIDPRICE(high, low, 9),
        "donchian(9, { ago: 2 }).upper": pd.Series(talib.MAX(high, 9)).shift(2),
        "highestBars(9)": rolling(high, 9, lambda w: 8 - w.argmax(1)),
        "lowestBars(9)": rolling(low, 9, lambda w: 8 - w.argmin(1)),
        "heikinAshi().open": first,
        "heikinAshi().high": np.maximum(high, first),
        "heikinAshi().low": np.minimum(low, first),
        "heikinAshi().close": middle,
        "barsSince(isUp)": index - index.where(is_up).ffill(),
        'valueWhen(isUp, "low", 2)': pd.Series(low)[is_up].shift(2).reindex(index).ffill(),
        'crossover("close", "hl2") * 1': (close > (high + low) / 2)
        & pd.Series(close <= (high + low) / 2).shift(1, fill_value=False),
    }


BARS = random_bars(2400, "5m", seed=5)
FRAME = BARS.to_frame()[["open", "high", "low", "close", "volume"]]
QUARTERS = FRAME.resample("15min").agg(
    {"open": "first", "high": "max", "low": "min", "close": "last", "volume": "sum"}
)


@pytest.mark.parametrize("every", [1, 37])
@pytest.mark.parametrize("source", ['"close"', "copy", "holed"])
@pytest.mark.parametrize("owner", ["ctx", "quarter"])
def test_equals_talib_or_pandas_on_any_source_and_timeframe(runtime, owner, source, every):
    """The series `holed` is NaN on some bars, which must give what the other bars alone give."""
    frame, size = (FRAME, 1) if owner == "ctx" else (QUARTERS, 3)
    on = "" if owner == "ctx" else "timeframe: quarter,"
    top = f"""const quarter = timeframes.use({{ tf: "15m" }});
        const of = (id, compute) => series.declare({{ id, {on} compute }});
        const copy = of("copy", (c) => c.close), isUp = of("isUp", (c) => c.close > c.open);
        let count = 0;
        const holed = of("holed", (c) => (count++ % 50 < 4 || count % 7 === 0 ? null : c.close));"""
    index = np.arange(len(frame))
    kept = (index % 50 >= 4) & ((index + 1) % 7 != 0) if source == "holed" else index >= 0
    expected = {
        call.replace("$", f"{{ source: {source} }}"): pd.Series(np.array(values), index[kept]).reindex(index)
        for call, values in of_source(np.array(frame.close[kept]), frame[kept]).items()
    }
    if source == "copy":
        expected |= of_bars(frame)
    condition = f"ctx.barIndex % {every * size} === {size - 1}"
    calls = [f"+({owner}.ta.{call})" for call in expected]
    found = values_of(runtime, calls, BARS, condition, top, "lookbackBars: 100")
    for (call, wanted), values in zip(expected.items(), found, strict=True):
        assert_close(values[size - 1 :: size][::every], np.array(wanted, dtype=float)[::every], call)


@pytest.mark.parametrize("source", ['"close"', "holed"])
def test_a_length_may_change_on_every_bar(runtime, source):
    top = 'const holed = series.declare({ id: "holed", compute: (c) => (c.barIndex % 7 ? c.close : null) });'
    close = FRAME.close.to_numpy()[:300]
    x = np.where(np.arange(300) % 7, close, np.nan) if source == "holed" else close
    measures = {
        "highest(n, $)": np.max,
        "lowest(n, $)": np.min,
        "sum(n, $)": np.sum,
        "sma(n, $)": np.mean,
        "median(n, $)": np.median,
        "bollinger(n, 2, $).lower": lambda w: w.mean() - 2 * w.std(),
        "change(n - 1, $)": lambda w: w[-1] - w[0],
    }
    calls = [
        f"((n) => ctx.ta.{call})(2 + ctx.barIndex * 7 % 60)".replace("$", f"{{ source: {source}, ago: 1 }}")
        for call in measures
    ]
    found = values_of(runtime, calls, BARS[:300], top=top, meta="lookbackBars: 80")
    for (call, measure), values in zip(measures.items(), found, strict=True):
        expected = np.full(300, np.nan)
        for at in np.flatnonzero(~np.isnan(x[:-1])):
            n, earlier = 2 + (at + 1) * 7 % 60, x[: at + 1][~np.isnan(x[: at + 1])]
            expected[at + 1] = measure(earlier[-n:]) if len(earlier) >= n else np.nan
        assert_close(values, expected, call)


def test_a_length_beyond_the_bars_kept_says_so(runtime):
    body = "(ctx.accum.seen ??= []).push(ctx.ta.lowest(ctx.barIndex + 1));"
    result = runtime.run(define(body, meta="lookbackBars: 20"), minutes(23))
    assert result.accum["seen"] == [99.5] * 21 + [None] * 2
    assert "late_start" in codes(result)


def test_an_average_with_a_memory_still_has_a_limit_on_its_lengths(runtime):
    assert "ta_instances" in failure_of(runtime, "ctx.ta.ema(ctx.barIndex + 1);", bars=minutes(300)).message


def test_ties_on_the_left_give_a_flat_top_one_pivot(runtime):
    bars = candles([(high - 2, high) for high in (10, 11, 12, 15, 15, 12, 11, 10)])
    found = observe(runtime, '[ctx.ta.pivotHigh(2, 2), ctx.ta.pivotHigh(2, 2, { ties: "left" })]', bars)
    assert found == [[None, None]] * 6 + [[None, {"price": 15, "time": bars.time[4]}], [None, None]]


def test_flat_prices_give_no_rounding_noise(runtime):
    calls = ["cci(3)", "cmo(3)", "wpr(3)", 'correlation("high", 3)', "dev(3)", "variance(3)", "dmi(2, 2).adx"]
    found = observe(runtime, f"[{', '.join(f'ctx.ta.{call}' for call in calls)}]", candles([(0.1, 0.1)] * 9))
    assert found[-1] == [None, None, None, None, 0, 0, 0]


def test_every_stream_equals_its_ta_function(runtime):
    top = """const given = { alma: [5, 0.8, 6], linreg: [5, 1], percentile: [5, 30],
            tsi: [3, 5], swma: [], cum: [] };
        const all = Object.entries(streams).map(([name, make]) => [name, make(...(given[name] ?? [5]))]);"""
    pairs = f"all.map(([name, s]) => [s.update(ctx.close), ctx.ta[name](...(given[name] ?? [5]), {CLOSE})])"
    found = np.array(observe(runtime, pairs, BARS[:40], top), dtype=float)
    assert not np.isnan(found[-1]).any()
    np.testing.assert_array_equal(found[..., 0], found[..., 1])


def test_a_timeframes_length_may_change_within_one_period(runtime):
    found = observe(
        runtime, "daily.ta.sum(ctx.barIndex + 1)", minutes(300), 'const daily = timeframes.use({ tf: "1d" });'
    )
    assert found == [None] * 300


def test_trend_functions_on_a_timeframe_equal_those_on_its_own_bars(runtime):
    """TA-Lib starts these differently, so the values that equal Pine's on plain bars are the measure."""
    calls = ["sar(0.02, 0.02, 0.2)", "supertrend(2, 9).value", "dmi(9, 5).adx", "dmi(9, 5).plus"]
    calls.append('vwapBands({ period: "day", open: "00:00", close: "24:00", tz: "UTC" }, 2).upper')
    expected = values_of(runtime, [f"ctx.ta.{call}" for call in calls], onbar.Bars.from_frame(QUARTERS))
    top = 'const quarter = timeframes.use({ tf: "15m" });'
    found = values_of(
        runtime, [f"quarter.ta.{call}" for call in calls], BARS, "ctx.barIndex % 111 === 2", top
    )
    for call, values, wanted in zip(calls, found, expected, strict=True):
        assert np.isfinite(wanted[37:]).all()
        assert_close(values[2::111], wanted[::37], call)

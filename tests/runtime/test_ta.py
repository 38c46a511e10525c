import numpy as np
import pandas as pd
import pytest
import talib

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import REGULAR_HOURS, candles, codes, define, failure_of, minutes, observe

BARS = random_bars(2600, "5m", seed=3)
O, H, L, C, V = (np.array(getattr(BARS, name)) for name in ("open", "high", "low", "close", "volume"))  # noqa: E741


def series(runtime, expressions, bars, condition="true", top="", meta=""):
    declared = "".join(f'outputs.declare({{ id: "s{n}", kind: "line" }});' for n in range(len(expressions)))
    values = ", ".join(f"s{n}: {each}" for n, each in enumerate(expressions))
    result = runtime.run(define(f"if ({condition}) return {{ {values} }};", declared + top, meta), bars)
    assert result.status == "ok", (result.issues, result.failures)
    return [output["values"] for output in result.outputs.values()]


def shifted(values, count):
    return pd.Series(values).shift(count).to_numpy()


def wilder(values, n):
    seeded = pd.Series([values[:n].mean(), *values[n:]]).ewm(alpha=1 / n, adjust=False).mean()
    return np.concatenate([np.full(n - 1, np.nan), seeded])


def midline(n):
    return (talib.MAX(H, n) + talib.MIN(L, n)) / 2


MACD = talib.EMA(C, 12) - talib.EMA(C, 26)
FAST_K = talib.STOCHF(H, L, C, 14, 1)[0]
EXPECTED = {
    "sma(20)": talib.SMA(C, 20),
    "sma(1)": C,
    "sma(1200)": talib.SMA(C, 1200),
    "ema(20)": talib.EMA(C, 20),
    "ema(1)": C,
    "wma(15)": talib.WMA(C, 15),
    "rma(10)": wilder(C, 10),
    "stdev(20)": pd.Series(C).rolling(20).apply(np.std, raw=True).to_numpy(),
    "rsi(14)": talib.RSI(C, 14),
    "rsi(2)": talib.RSI(C, 2),
    "atr(14)": talib.ATR(H, L, C, 14),
    "atr(1)": talib.TRANGE(H, L, C),
    "adx(14)": talib.ADX(H, L, C, 14),
    "highest(30)": talib.MAX(H, 30),
    "lowest(30)": talib.MIN(L, 30),
    "lowest(1)": L,
    'highest(7, { source: "close", ago: 2 })': shifted(talib.MAX(C, 7), 2),
    'sma(9, { source: "volume" })': talib.SMA(V, 9),
    'ema(9, { source: "hl2" })': talib.EMA((H + L) / 2, 9),
    'wma(9, { source: "hlc3", ago: 40 })': shifted(talib.WMA((H + L + C) / 3, 9), 40),
    'rsi(9, { source: "ohlc4" })': talib.RSI((O + H + L + C) / 4, 9),
    "macd(12, 26, 9).macd": MACD,
    "macd(12, 26, 9).signal": talib.EMA(MACD, 9),
    "macd(12, 26, 9, { ago: 1 }).histogram": shifted(MACD - talib.EMA(MACD, 9), 1),
    "bollinger(20, 2.5).upper": talib.BBANDS(C, 20, 2.5, 2.5)[0],
    "bollinger(20, 2.5).middle": talib.SMA(C, 20),
    "bollinger(20, 1).lower": talib.BBANDS(C, 20, 1, 1)[2],
    "stochastic(14, 3, 5).k": talib.SMA(FAST_K, 3),
    "stochastic(14, 3, 5).d": talib.STOCH(H, L, C, 14, 3, 0, 5, 0)[1],
    "ichimoku(9, 26, 52, 26).tenkan": midline(9),
    "ichimoku(9, 26, 52, 26).spanA": shifted((midline(9) + midline(26)) / 2, 26),
    "ichimoku(9, 26, 52, 0).spanB": midline(52),
}


@pytest.mark.parametrize(("first", "every"), [(0, 1), (90, 37)])
def test_equals_talib_however_often_it_is_called(runtime, first, every):
    condition = f"ctx.barIndex >= {first} && ctx.barIndex % {every} === 0"
    found = series(
        runtime, [f"ctx.ta.{call}" for call in EXPECTED], BARS, condition, meta="lookbackBars: 150"
    )
    called = [index for index in range(first, len(BARS)) if index % every == 0]
    for (call, expected), values in zip(EXPECTED.items(), found, strict=True):
        np.testing.assert_allclose(values[called], expected[called], rtol=1e-9, atol=1e-9, err_msg=call)


def test_equals_the_published_reference(runtime, shared):
    path = shared / "data" / "reference" / "daily_indicators.csv"
    calls = {
        f"{name}_{n}": f"{name}({n})" for name, n in (("sma", 20), ("ema", 20), ("rsi", 14), ("atr", 14))
    }
    calls |= {"macd": "macd(12, 26, 9).macd", "macd_signal": "macd(12, 26, 9).signal"}
    calls |= {f"bollinger_{side}": f"bollinger(20, 2).{side}" for side in ("upper", "lower")}
    parts = {"tenkan": "tenkan", "kijun": "kijun", "span_a": "spanA", "span_b": "spanB"}
    calls |= {column: f"ichimoku(9, 26, 52, 26).{part}" for column, part in parts.items()}
    reference = pd.read_csv(path)
    bars = onbar.Bars.from_frame(reference.iloc[:, :6])
    for column, values in zip(
        calls, series(runtime, [f"ctx.ta.{c}" for c in calls.values()], bars), strict=True
    ):
        np.testing.assert_allclose(values, reference[column], rtol=1e-9, atol=1e-9, err_msg=column)


def test_streams_equal_talib_and_ignore_nan(runtime):
    names = ["sma", "ema", "rma", "wma", "stdev", "rsi", "highest", "lowest"]
    top = "".join(f"const {name} = streams.{name}(10);" for name in names)
    calls = [
        f"({name}.update(NaN), {name}.update(ctx.close), {name}.update(NaN), {name}.value)" for name in names
    ]
    spread = pd.Series(C).rolling(10).apply(np.std, raw=True)
    expected = [talib.SMA(C, 10), talib.EMA(C, 10), wilder(C, 10), talib.WMA(C, 10), spread]
    expected += [talib.RSI(C, 10), talib.MAX(C, 10), talib.MIN(C, 10)]
    for name, values, wanted in zip(names, series(runtime, calls, BARS, top=top), expected, strict=True):
        np.testing.assert_allclose(values, wanted, rtol=1e-9, atol=1e-9, err_msg=name)


def test_a_spike_leaves_no_error_behind(runtime):
    top = "const mean = streams.sma(4), spread = streams.stdev(4);"
    before = "const x = ctx.barIndex === 1 ? 1e18 : 0.5;"
    assert (
        observe(runtime, "[mean.update(x), spread.update(x)]", minutes(8), top, before=before)[5:]
        == [[0.5, 0]] * 3
    )


def test_flat_prices(runtime):
    values = "[ctx.ta.rsi(3), ctx.ta.stdev(3), ctx.ta.adx(2), ctx.ta.atr(2), ctx.ta.stochastic(2, 1, 1).k]"
    assert observe(runtime, values, candles([(0.1, 0.1)] * 8))[-1] == [50, 0, 0, 0, 0]


@pytest.mark.parametrize(("left", "right"), [(3, 3), (1, 4), (2, 0), (0, 2)])
def test_pivots_are_strict_and_come_when_confirmed(runtime, left, right):
    bars = candles([(value, value + 1) for value in np.random.default_rng(1).integers(0, 9, 200)])
    found = observe(runtime, f"[ctx.ta.pivotHigh({left}, {right}), ctx.ta.pivotLow({left}, {right})]", bars)
    expected = [[None, None] for _ in found]
    for side, prices in enumerate((bars.high, -bars.low)):
        for at in range(left, len(bars) - right):
            if all(prices[at] > prices[other] for other in range(at - left, at + right + 1) if other != at):
                expected[at + right][side] = {"price": abs(prices[at]), "time": bars.time[at]}
    assert found == expected


def test_vwap_restarts_with_each_session(runtime):
    frame = BARS.to_frame().tz_convert("America/New_York")
    inside = frame.between_time("09:30", "15:59")
    days = inside.index.date
    turnover = ((inside.high + inside.low + inside.close) / 3 * inside.volume).groupby(days).cumsum()
    expected = (turnover / inside.volume.groupby(days).cumsum()).reindex(frame.index).ffill()
    (found,) = series(runtime, [f'ctx.ta.vwap({{ period: "day", {REGULAR_HOURS} }})'], BARS)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_vwap_without_volume_says_so(runtime):
    body = 'ctx.ta.vwap({ period: "day", open: "00:00", close: "24:00", tz: "UTC" });'
    assert "no_volume" in codes(runtime.run(define(body), candles([(1, 2)] * 30)))


def test_a_late_first_call_starts_from_the_bars_kept(runtime):
    (found,) = series(runtime, ["ctx.ta.ema(10)"], BARS, "ctx.barIndex >= 2500", meta="lookbackBars: 20")
    np.testing.assert_allclose(found[2500:], talib.EMA(C[2480:], 10)[20:], rtol=1e-9)
    for index, expected in ((20, []), (21, ["main.js:4"])):
        result = runtime.run(
            define(f"if (ctx.barIndex >= {index}) ctx.ta.ema(5);", meta="lookbackBars: 20"), BARS[:30]
        )
        assert [each.message[:9] for each in result.warnings if each.code == "late_start"] == expected


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("ctx.ta.sma(0)", "whole number from 1"),
        ("ctx.ta.sma(2.5)", "not 2.5"),
        ('ctx.ta.sma(5); ctx.ta.sma("5")', 'not "5"'),
        ("ctx.ta.sma(ctx.close, 20)", "series.declare"),
        ('ctx.ta.sma(5, { source: "Close" })', 'did you mean "close"'),
        ("ctx.ta.sma(5, { offset: 1 })", '"source", "ago"'),
        ("ctx.ta.sma(5, { ago: -1 })", "a later bar"),
        ("ctx.ta.sma(5, { ago: 5001 })", "lookbackBars"),
        ('ctx.ta.atr(5, { source: "high" })', "whole bars"),
        ("ctx.ta.macd(12, 26)", "signal in ta.macd(fast, slow, signal) is missing"),
        ("ctx.ta.bollinger(20, NaN)", "finite"),
        ("streams.ema(3).update(undefined)", "finite number"),
    ],
)
def test_wrong_arguments(runtime, call, words):
    failure = failure_of(runtime, call)
    assert (failure.kind, failure.line) == ("script", 4)
    assert words in failure.message

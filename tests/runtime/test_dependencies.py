import hashlib

import numpy as np
import pytest
import talib

import onbar
from onbar.market.presets import random_bars
from onbar.stdlib import BUILT_INS
from tests.runtime.support import NEW_YORK, Shelf, define, minutes

BARS = random_bars(2300, "5m", seed=4)
LINE = 'outputs.declare({ id: "v", kind: "line" });'


def indicator(body, top="", meta=""):
    return {"main.js": define(body, LINE + top, meta)["main.js"].replace('"flow"', '"indicator"')}


def use(id, version=1, more=""):
    return f'indicators.use({{ indicatorId: "{id}", version: {version}, alias: "{id}", {more} }});'


def test_values_now_and_ago(runtime):
    top = f"const rsi = {use('rsi', more='params: { period: 5 }')} {LINE}"
    result = runtime.run(
        define('return { v: rsi.value("rsi") - ctx.deps.rsi.value("rsi", 3) };', top, "lookbackBars: 3"), BARS
    )
    rsi = talib.RSI(np.array(BARS.close), 5)
    np.testing.assert_allclose(result.outputs["v"]["values"][3:], rsi[3:] - rsi[:-3], atol=1e-9)
    assert result.dependencies == [{"id": "rsi", "alias": "rsi", "version": 1, "kind": "indicator"}]
    assert list(result.outputs) == ["v"]


def test_imported_events_reach_the_dependent_during_warm_up(runtime):
    top = (
        'events.declare({ id: "e", intent: "long", payload: { n: { type: "integer", description: "d" } } });'
    )
    source = define(
        'if (ctx.barIndex % 3 === 1) ctx.emit("e", { label: "L", payload: { n: 7 } });', top, "warmupBars: 3"
    )
    top = 'const f = imports.use({ flowId: "f", version: 1, alias: "f" }); events.declare({ id: "own" });'
    body = """
      (ctx.accum.seen ??= []).push([f.events().length, f.events("e").length, f.last("e")?.barIndex ?? null]);
      ctx.accum.last = f.last("e");
      ctx.emit("own", { label: "x" });"""
    bars = minutes(5)
    result = runtime.run(define(body, top), bars, resolver=Shelf(f=[source]))
    assert result.accum["seen"] == [[0, 0, None], [1, 1, 1], [0, 0, 1], [0, 0, 1], [1, 1, 4]]
    stamps = {"barIndex": 4, "barTime": bars.time[4], "start": bars.time[4], "knownAt": bars.close_time[4]}
    assert result.accum["last"] == {
        "event": "e",
        "intent": "long",
        "label": "L",
        "price": 104,
        "payload": {"n": 7},
        **stamps,
    }
    assert [(event.event, event.bar_index) for event in result.events] == [("own", 3), ("own", 4)]


def test_a_shared_dependency_runs_once():
    shelf = Shelf(
        a=[indicator('return { v: ctx.deps.sma.value("sma") };', use("sma"))],
        b=[
            indicator(
                'return { v: ctx.deps.sma.value("sma") * 2 };', use("sma", more="params: { period: 20 }")
            )
        ],
    )
    definition = define(
        'return { v: ctx.deps.a.value("v") + ctx.deps.b.value("v") };', use("a") + use("b") + LINE
    )
    # A second copy of sma would be a fourth dependency.
    with onbar.Runtime(onbar.Limits(dependencies=3), resolver=shelf) as three:
        result = three.run(definition, BARS)
    np.testing.assert_allclose(
        result.outputs["v"]["values"], 3 * talib.SMA(np.array(BARS.close), 20), rtol=1e-9
    )
    with onbar.Runtime(onbar.Limits(dependencies=2), resolver=shelf) as two:
        (failure,) = two.run(definition, BARS).failures
    assert failure.kind == "limit"
    assert "Limits.dependencies" in failure.message


CHAIN = {f"c{n}": [indicator("", use(f"c{n + 1}") if n < 9 else "")] for n in range(1, 10)}
SHELF = Shelf(
    ping=[indicator("", use("pong"))],
    pong=[indicator("", use("ping"))],
    broken=[indicator("", "null.x;")],
    flow=[define("")],
    slow=[indicator("", 'timeframes.use({ tf: "90s" });')],
    **CHAIN,
)


@pytest.mark.parametrize(
    ("top", "kind", "words"),
    [
        (use("emma"), "dependency", 'did you mean "ema"'),
        (use("ema", 2), "dependency", "the latest is 1"),
        (use("ema", more="params: { perod: 2 }"), "dependency", 'did you mean "period"'),
        (use("ema", more="params: { period: 0 }"), "dependency", "at least 1"),
        (use("flow"), "dependency", "imports.use"),
        (use("broken"), "dependency", '"broken" version 1 cannot run: main.js:2'),
        (use("slow"), "dependency", '"90s"'),
        (use("ping"), "dependency", '"ping" version 1 -> "pong" version 1 -> "ping" version 1'),
        (use("c1"), "limit", "Limits.dependency_depth"),
    ],
)
def test_a_dependency_that_cannot_run_is_named(runtime, top, kind, words):
    result = runtime.run(define("", top), minutes(2), resolver=SHELF)
    (failure,) = result.failures
    assert (result.status, result.bars, failure.kind, failure.line) == ("failed", 0, kind, 2)
    assert words in failure.message


def test_eight_deep_is_allowed(runtime):
    assert runtime.run(define("", use("c2")), minutes(2), resolver=SHELF).status == "ok"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("null.x", "TypeError"),
        ("for (;;);", "Limits.execution_seconds"),
        ("Object.prototype.x = 1", "cannot be changed"),
    ],
)
def test_a_failing_dependency_stops_the_run_before_that_bar(fault, words):
    shelf = Shelf(
        inner=[indicator(f"if (ctx.barIndex === 1200) {{ {fault} }}")], outer=[indicator("", use("inner"))]
    )
    definition = define("ctx.accum.at = ctx.barIndex; ctx.accum.x = {}.x;", use("outer"))
    with onbar.Runtime(onbar.Limits(execution_seconds=0.3), resolver=shelf) as quick:
        result = quick.run(definition, BARS)
    (failure,) = result.failures
    assert (failure.kind, failure.line, failure.bar_index) == ("dependency", 2, 1200)
    assert (result.bars, result.accum) == (1200, {"at": 1199})
    assert 'the dependency "inner" version 1 failed: main.js:4' in failure.message
    assert words in failure.message


def test_params_may_not_choose_a_version(runtime):
    top = 'const v = params.declare({ id: "v", type: "integer", default: 1 });\n' + use("d", "v")
    shelf = Shelf(d=[indicator(""), indicator("")])
    result = runtime.run(define("", top), minutes(1), {"v": 2}, resolver=shelf)
    assert (result.status, [(each.rule, each.line) for each in result.issues]) == (
        "invalid",
        [("dependency-version", 3)],
    )


def test_a_wrong_key_names_the_right_one(runtime):
    result = runtime.run(define('ctx.deps.macd.value("singal");', use("macd")), minutes(1))
    assert 'did you mean "signal"' in result.failures[0].message


def built_in(runtime, id, bars=BARS, **params):
    result = runtime.run(BUILT_INS.resolve(id, 1), bars, params)
    assert result.status == "ok"
    return {name: output.get("values", output.get("items")) for name, output in result.outputs.items()}


def test_built_in_series(runtime):
    high, low, close = (np.array(column) for column in (BARS.high, BARS.low, BARS.close))
    macd = talib.EMA(close, 3) - talib.EMA(close, 8)
    day = slice(0, int(np.argmax(BARS.time // 86_400_000 > BARS.time[0] // 86_400_000)))
    vwap = np.cumsum((high + low + close) / 3 * BARS.volume) / np.cumsum(BARS.volume)
    for found, expected in (
        (built_in(runtime, "sma", period=7)["sma"], talib.SMA(close, 7)),
        (built_in(runtime, "ema", period=7)["ema"], talib.EMA(close, 7)),
        (built_in(runtime, "rsi")["rsi"], talib.RSI(close, 14)),
        (built_in(runtime, "atr")["atr"], talib.ATR(high, low, close, 14)),
        (built_in(runtime, "macd", fast=3, slow=8, signal=4)["histogram"], macd - talib.EMA(macd, 4)),
        (built_in(runtime, "bollinger-bands", stdDev=1.5)["lower"], talib.BBANDS(close, 20, 1.5, 1.5)[2]),
        (built_in(runtime, "ichimoku", kijun=11)["kijun"], talib.MIDPRICE(high, low, 11)),
        (built_in(runtime, "vwap", open="00:00", close="24:00", tz="UTC")["vwap"][day], vwap[day]),
    ):
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


def first_time(hits, after):
    later = np.flatnonzero(hits[after + 1 :])
    return BARS.time[after + 1 + later[0]] if len(later) else None


@pytest.mark.parametrize("fill", ["close", "wick"])
def test_built_in_gaps(runtime, fill):
    found = built_in(runtime, "fair-value-gaps", fillType=fill)
    high, low = BARS.high, BARS.low
    down, up = (low, high) if fill == "wick" else (BARS.close, BARS.close)
    at = range(2, len(BARS))
    expected = {
        "bullish": [
            (low[i], high[i - 2], first_time(down < high[i - 2], i)) for i in at if low[i] > high[i - 2]
        ],
        "bearish": [
            (low[i - 2], high[i], first_time(up > low[i - 2], i)) for i in at if high[i] < low[i - 2]
        ],
    }
    assert {
        id: [(g["top"], g["bottom"], g["ended_at"]) for g in gaps] for id, gaps in found.items()
    } == expected


def test_built_in_swings(runtime):
    found = built_in(runtime, "swing-points", strength=2)
    for id, prices, sign in (("highs", BARS.high, 1), ("lows", BARS.low, -1)):
        swings = [
            i
            for i in range(2, len(BARS) - 2)
            if all(sign * (prices[i] - prices[i + k]) > 0 for k in (-2, -1, 1, 2))
        ]
        expected = [
            (prices[i], BARS.time[i + 2], first_time(sign * (BARS.close - prices[i]) > 0, i + 2))
            for i in swings
        ]
        assert [(each["price"], each["created_at"], each["ended_at"]) for each in found[id]] == expected


def test_built_in_session_range(runtime):
    inside = BARS.to_frame().tz_convert(NEW_YORK).between_time("09:30", "09:59")
    expected = [(str(date), day.high.max(), day.low.min()) for date, day in inside.groupby(inside.index.date)]
    found = built_in(runtime, "session-range", close="10:00")["range"]
    assert [(each["key"], each["top"], each["bottom"]) for each in found] == expected


# A published version never changes. To change an indicator, add a file for its next version.
PINNED = {
    "atr 1": "89edc7aff7da1374",
    "bollinger-bands 1": "5b69c48fb900001e",
    "ema 1": "843b92915ad499ea",
    "fair-value-gaps 1": "8950b9a440d8b96e",
    "floor-pivots 1": "c6d8acec958988ba",
    "ichimoku 1": "c644c618d74ecd15",
    "macd 1": "cfacde9643379664",
    "market-structure 1": "e9ed80e4cd4d3350",
    "order-blocks 1": "2016382608f60b95",
    "previous-levels 1": "7580265dffd4253b",
    "relative-volume 1": "db073396b632cac2",
    "rsi 1": "4df32c6202e4e278",
    "session-range 1": "f23db59447745345",
    "sma 1": "12103050ff005532",
    "supertrend 1": "62583603b3b04107",
    "swing-points 1": "1012a1833bb6452c",
    "vwap 1": "f2cf42e9d47e6002",
}


def test_built_in_versions_are_pinned():
    found = {
        f"{id} {version}": hashlib.sha256(
            BUILT_INS.resolve(id, version).files["main.js"].encode()
        ).hexdigest()[:16]
        for id in BUILT_INS.ids
        for version in range(1, BUILT_INS.latest_version(id) + 1)
    }
    assert found == PINNED

"""The scripts of docs/pine.md against TA-Lib, and the repairs that Pine's names get."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import talib

import onbar
from onbar.core import pine_names

PAGE = (Path(__file__).parents[2] / "docs" / "pine.md").read_text()
SUPERTREND, SQUEEZE, WAVETREND = SCRIPTS = re.findall(r"^```js\n(.*?)^```", PAGE, re.M | re.S)
BARS = onbar.preset("equity-1d")[:600]


def bars_of(result, event):
    return [each.bar_index for each in result.events if each.event == event]


def test_each_script_is_short():
    assert all(len(script.splitlines()) <= 25 for script in SCRIPTS)


def test_supertrend_equals_tradingview(runtime, shared):
    path = shared / "data" / "reference" / "tradingview" / "supertrend.csv"
    up, down = pd.read_csv(path).iloc[:, 5:7].to_numpy().T
    result = runtime.run({"main.js": SUPERTREND}, onbar.read_bars(path))
    np.testing.assert_allclose(result.outputs["up"]["values"], up, rtol=1e-9)
    # Pine gives 0 on the first bar.
    np.testing.assert_allclose(result.outputs["down"]["values"][1:], down[1:], rtol=1e-9)
    turns = np.diff(np.isfinite(up).astype(int), prepend=0)
    assert bars_of(result, "buy") == list(np.flatnonzero(turns > 0))
    assert bars_of(result, "sell") == list(np.flatnonzero(turns < 0))


def test_squeeze_momentum(runtime):
    middle = (talib.MIDPRICE(BARS.high, BARS.low, 20) + talib.SMA(BARS.close, 20)) / 2
    momentum = talib.LINEARREG(BARS.close - middle, 20)
    found = runtime.run({"main.js": SQUEEZE}, BARS).outputs["bars"]
    np.testing.assert_allclose(found["values"], momentum, atol=1e-9)
    pairs = set(zip(momentum[40:] > 0, np.diff(momentum)[39:] > 0, list(found["colors"])[40:], strict=True))
    assert len(pairs) == len({color for *_, color in pairs}) == 4


def test_wavetrend(runtime):
    typical = (BARS.high + BARS.low + BARS.close) / 3
    gap = typical - talib.EMA(typical, 10)
    wave = talib.EMA(gap / (0.015 * talib.EMA(abs(gap), 10)), 21)
    turns = np.diff(np.sign(wave - talib.SMA(wave, 4)), prepend=np.nan)
    result = runtime.run({"main.js": WAVETREND}, BARS)
    np.testing.assert_allclose(result.outputs["wave"]["values"], wave, atol=1e-9)
    np.testing.assert_array_equal(np.isfinite(result.outputs["cross"]["values"]), abs(turns) > 0)
    assert bars_of(result, "up") == list(np.flatnonzero((turns > 0) & (wave < -53))) != []
    assert bars_of(result, "down") == list(np.flatnonzero((turns < 0) & (wave > 53))) != []


@pytest.mark.parametrize(
    ("code", "ours"),
    [
        ('ta.crossover("close", 1)', "ctx.ta.crossover(a, b)"),
        ("ctx.log(na(ctx.close))", "Number.isNaN(x)"),
        ("ctx.log(1 + nz(ctx.close))", "? 0 : x"),
        ("ctx.log(ctx.close > close[1])", "ctx.bar(1).close"),
        ("plot(ctx.close)", "ctx.outputs.line(id, value)"),
        ("ctx.log(color.new(1, 2))", "#aarrggbb"),
        ("ctx.ta.bb(20, 2)", "ctx.ta.bollinger("),
    ],
)
def test_every_stage_gives_our_name(runtime, code, ours):
    files = {"main.js": f'meta({{ kind: "indicator" }});\nexport function onBar(ctx) {{\n  {code};\n}}'}
    for stage in (runtime.lint, runtime.typecheck, runtime.check):
        (issue,) = stage(files).issues
        assert issue.line == 3 and ours in issue.help
    (failure,) = runtime.run(files, BARS[:2]).failures
    assert failure.line == 3 and ours in failure.message


def test_a_run_repairs_the_top_level(runtime):
    files = {"main.js": 'meta({ kind: "flow" });\nconst n = input.int(3);\nexport function onBar() {}'}
    (issue,) = runtime.run(files, BARS[:2]).issues
    assert 'params.declare({ id, type: "integer"' in issue.help


def test_a_pasted_script_is_recognized(runtime):
    files = {"main.js": '//@version=5\nindicator("X")\nif close > open and volume > 0\n    plot(close)\n'}
    assert "this is Pine Script" in runtime.lint(files).issues[0].message


def test_the_repairs_name_only_what_exists(runtime):
    repairs = " ".join([*pine_names._TA.values(), *pine_names._REPAIRS.values(), PAGE])
    names = sorted(set(re.findall(r"\bctx(?:\.\w+)+", repairs)))
    asked = ", ".join(f"typeof {name}" for name in names)
    source = f'meta({{ kind: "flow" }}); export function onBar(ctx) {{ ctx.accum.types = [{asked}]; }}'
    types = runtime.run({"main.js": source}, BARS[:1]).accum["types"]
    assert len(names) > 50
    assert [name for name, found in zip(names, types, strict=True) if found == "undefined"] == []

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import Shelf, candles, codes, define, failure_of, minutes, observe


def declare(kind, more=""):
    return f'outputs.declare({{ id: "o", kind: "{kind}", {more} }});'


def lives(result):
    """Each item as (the bar that made it, the bar that ended it, why)."""
    index = {None: None} | {time: at for at, time in enumerate(result.market.time.tolist())}
    assert result.status == "ok", (result.issues, result.failures)
    return [
        (index[i["created_at"]], index[i["ended_at"]], i["end_reason"]) for i in result.outputs["o"]["items"]
    ]


def test_series(runtime):
    top = 'outputs.declare({ id: "a", kind: "line" }); outputs.declare({ id: "b", kind: "histogram" });'
    body = 'if (ctx.barIndex) ctx.outputs.line("a", ctx.close); return { b: [1, NaN, null][ctx.barIndex] };'
    result = runtime.run(define(body, top), minutes(3))
    assert result.to_dict()["outputs"] == {
        "a": {"kind": "line", "values": [None, 101, 102]},
        "b": {"kind": "histogram", "values": [1, None, None]},
    }
    assert result.series_frame()["a"].last_valid_index().timestamp() * 1000 == result.market.close_time[-1]


def test_markers_and_segments(runtime):
    top = 'outputs.declare({ id: "m", kind: "marker" }); outputs.declare({ id: "s", kind: "segment" });'
    body = """
      ctx.outputs.marker("m", { price: 1, shape: "arrowUp", color: "#80ff0000" });
      ctx.outputs.segment("s", { from: { time: 5, price: 1 }, to: { time: ctx.time, price: 2 },
        label: "x" });"""
    result = runtime.run(define(body, top), minutes(1))
    time = result.market.time[0]
    marker = {"time": time, "price": 1, "label": None, "color": "#80ff0000", "shape": "arrowUp"}
    segment = {"from": {"time": 5, "price": 1}, "to": {"time": time, "price": 2}, "label": "x", "color": None}
    assert [output["items"] for output in result.outputs.values()] == [[marker], [segment]]


@pytest.mark.parametrize(
    ("mode", "more", "ends"),
    [
        ("extend", "", [None, None]),
        ("fixed", "bars: 3", [3, 5]),
        ("replace", "", [2, None]),
        ("invalidateOnTouch", "", [4, 4]),
        ("invalidateOnEvent", 'eventIds: ["e"]', [1, 5]),
        (
            "invalidateOnCustomFunction",
            "invalidateWhen: (ctx, item) => ctx.time - item.start >= 120000",
            [2, 4],
        ),
        ("invalidateOnCustomFunction", "invalidateWhen: () => true", [1, 3]),
    ],
)
def test_modes(runtime, mode, more, ends):
    top = declare("hline", f'mode: "{mode}", {more}')
    top += 'events.declare({ id: "e", payload: { n: { type: "boolean", description: "d" } },'
    top += 'oncePer: { keys: ["n"] } });'
    body = """
      if (ctx.barIndex === 0 || ctx.barIndex === 2) ctx.outputs.hline("o", { price: 103.75 });
      if (ctx.barIndex % 2) ctx.emit("e", { label: "x", payload: { n: ctx.barIndex === 5 } });"""
    expected = [(made, end, end and mode) for made, end in zip((0, 2), ends, strict=True)]
    assert lives(runtime.run(define(body, top), minutes(6))) == expected


def test_touch_includes_edges_and_not_a_jump_over(runtime):
    body = 'if (ctx.barIndex === 0) ctx.outputs.range("o", { top: 11, bottom: 10 });'
    bars = candles([(9, 12), (12, 13), (8, 9), (11.5, 13), (8, 10)])
    result = runtime.run(define(body, declare("range", 'mode: "invalidateOnTouch"')), bars)
    assert lives(result) == [(0, 4, "invalidateOnTouch")]


def test_mirrored_prices_end_mirrored_zones_on_the_same_bars(runtime):
    bars = random_bars(600, seed=2)
    mirrored = onbar.Bars(bars.time, -bars.open, -bars.low, -bars.high, -bars.close, timeframe="1m")
    body = 'ctx.outputs.range("o", { top: ctx.bar(0).high, bottom: ctx.low });'
    definition = define(body, declare("range", 'mode: "invalidateOnTouch"'))
    expected = []
    for made in range(len(bars)):
        later = np.flatnonzero((bars.low <= bars.high[made]) & (bars.high >= bars.low[made]))
        end = next((int(at) for at in later if at > made), None)
        expected.append((made, end, end and "invalidateOnTouch"))
    assert lives(runtime.run(definition, bars)) == lives(runtime.run(definition, mirrored)) == expected


@pytest.mark.parametrize(
    "test",
    ["c.close < z.bottom", "c.low <= z.top", "c.high > z.top", "z.bottom >= c.open", "z.top < c.close"],
)
def test_a_plain_comparison_ends_what_calling_it_would(runtime, test):
    bars = candles([(value, value + 2) for value in np.random.default_rng(5).integers(0, 30, 300)])
    body = """
      ctx.outputs.range("o", { key: String(ctx.barIndex >> 1), top: ctx.high, bottom: ctx.low });
      if (ctx.barIndex % 7 === 0) ctx.outputs.end("o", String((ctx.barIndex >> 1) - 2));"""
    shortcut, called = (
        runtime.run(
            define(body, declare("range", f'mode: "invalidateOnCustomFunction", invalidateWhen: {f}')), bars
        )
        for f in (f"(c, z) => {test}", f"(c, z) => {{ return {test}; }}")
    )
    assert lives(shortcut) == lives(called)
    assert len({reason for _, _, reason in lives(called)}) > 1


def test_an_update_keeps_what_it_leaves_out_and_an_ended_key_does_nothing(runtime):
    body = """
      if (ctx.barIndex === 0) ctx.outputs.hline("o", { key: "k", price: 1, label: "L",
        data: { n: [1] }, start: 5 });
      else ctx.outputs.hline("o", { key: "k", price: ctx.close });
      if (ctx.barIndex === 2) ctx.outputs.end("o", "k");"""
    result = runtime.run(define(body, declare("hline", 'mode: "replace"')), minutes(5))
    expected = {"key": "k", "price": 102, "label": "L", "color": None, "data": {"n": [1]}, "start": 5}
    expected |= {
        "created_at": result.market.time[0],
        "ended_at": result.market.time[2],
        "end_reason": "manual",
    }
    assert result.outputs["o"]["items"] == [expected]


def test_a_made_up_key_can_update_and_end(runtime):
    body = """
      if (ctx.barIndex === 0) ctx.outputs.hline("o", { price: 1 });
      ctx.accum.key ??= ctx.outputs.lifecycle({ outputId: "o", at: ctx.time }).created[0].key;
      ctx.outputs.hline("o", { key: ctx.accum.key, price: 2 });
      if (ctx.barIndex === 1) ctx.outputs.end("o", ctx.accum.key);"""
    assert lives(runtime.run(define(body, declare("hline", 'mode: "extend"')), minutes(4))) == [
        (0, 1, "manual")
    ]


def test_the_oldest_is_evicted(runtime):
    result = runtime.run(
        define('ctx.outputs.hline("o", { price: 1 });', declare("hline", 'mode: "extend"')), minutes(1002)
    )
    assert lives(result)[:3] == [(0, 1000, "evicted"), (1, 1001, "evicted"), (2, None, None)]
    assert codes(result) == ["items_evicted"]


def model_lifecycles(script):
    """What lifecycle should give for each bar, as (key, price, the bar that ended it)."""
    active, ended_keys, answers = {}, set(), []
    for bar, actions in enumerate(script):
        alive = dict(active)
        before = set(active)
        for key, price in actions:
            if price is None and key in active:
                alive[key] = [key, active.pop(key)[1], bar]
                ended_keys.add(key)
            elif price is not None and key not in ended_keys:
                alive[key] = active[key] = [key, price, None]
        answers.append(
            {
                "carried": [item for key, item in alive.items() if key in before],
                "created": [item for key, item in alive.items() if key not in before],
                "ended": [item for item in alive.values() if item[2] is not None],
                "active": [item for item in alive.values() if item[2] is None],
            }
        )
    return answers


ACTIONS = st.lists(st.tuples(st.sampled_from("abcdefgh"), st.none() | st.integers(1, 3)), max_size=5)


@given(st.lists(ACTIONS, min_size=6, max_size=14), st.booleans())
def test_lifecycle_shows_each_bar_as_it_was(runtime, script, through_dependency):
    top = declare("hline", 'mode: "extend"')
    draw = f"""
      for (const [key, price] of {json.dumps(script)}[ctx.barIndex]) {{
        if (price === null) ctx.outputs.end("o", key);
        else ctx.outputs.hline("o", {{ key, price }});
      }}"""
    source = "ctx.deps.d" if through_dependency else "ctx.outputs"
    lists = ", ".join(
        f'{name}: {source}.lifecycle({{ outputId: "o", at }}).{name}.map(brief)'
        for name in ("carried", "created", "ended", "active")
    )
    read = f"""
      const brief = (item) => [item.key, item.price, item.endedAt && (item.endedAt % 3600000) / 60000];
      for (let ago = 0; ago <= Math.min(ctx.barIndex, 2); ago++) {{
        const at = ctx.bar(ago).time;
        const whole = Object.entries({source}.lifecycle({{ outputId: "o", at }}));
        const mapped = Object.fromEntries(whole.map(([name, items]) => [name, items.map(brief)]));
        (ctx.accum.seen ??= []).push([ctx.barIndex - ago, mapped], [ctx.barIndex - ago, {{ {lists} }}]);
      }}"""
    indicator = {"main.js": define(draw, top)["main.js"].replace('"flow"', '"indicator"')}
    use = 'indicators.use({ indicatorId: "d", version: 1, alias: "d" });'
    definition = define(*((read, use) if through_dependency else (draw + read, top)), "lookbackBars: 2")
    result = runtime.run(definition, minutes(len(script)), resolver=Shelf(d=[indicator]))
    assert result.status == "ok", result.failures
    expected = model_lifecycles(script)
    assert result.accum["seen"] == [[bar, expected[bar]] for bar, _ in result.accum["seen"]]


def test_items_are_frozen_and_lists_are_the_callers(runtime):
    before = """
      ctx.outputs.hline("o", { price: 1, data: { deep: [1] } });
      const { active } = ctx.outputs.lifecycle({ outputId: "o", at: ctx.time });
      const item = active.pop();"""
    seen = "[Object.isFrozen(item), Object.isFrozen(item.data.deep), active.length]"
    found = observe(runtime, seen, minutes(2), declare("hline", 'mode: "extend"'), before=before)
    assert found == [[True, True, 0], [True, True, 1]]


ZONE = declare("range", 'mode: "extend"')


@pytest.mark.parametrize(
    ("top", "call", "words"),
    [
        ("", 'ctx.outputs.line("o", 1)', 'outputs.declare({ id: "o", kind: "line" })'),
        (declare("line"), 'ctx.outputs.histogram("o", 1)', 'declared as "line"'),
        (declare("line"), 'ctx.outputs.line("o", "1")', "NaN for a gap"),
        (declare("line"), "return { o: undefined }", "is missing"),
        (declare("line"), "return { other: 1 }", '"other", which is not declared'),
        (declare("line"), "return 5", "{ outputId: value }"),
        (declare("marker"), 'ctx.outputs.marker("o", { price: 1, color: "red" })', "#rrggbb"),
        (
            declare("marker"),
            'ctx.outputs.marker("o", { price: 1, shape: "arrowup" })',
            'did you mean "arrowUp"',
        ),
        (declare("segment"), 'ctx.outputs.segment("o", { from: { time: 1, price: 1 } })', "to is missing"),
        (ZONE, 'ctx.outputs.range("o", { top: 1, bottom: 2 })', "below its bottom"),
        (ZONE, 'ctx.outputs.range("o", { top: NaN, bottom: 2 })', "Number.isFinite"),
        (ZONE, 'ctx.outputs.range("o", { top: 2, bottom: 1, key: ctx.time })', "String("),
        (ZONE, 'ctx.outputs.range("o", { top: 2, bottom: 1, data: 1n })', "JSON"),
        (ZONE, 'ctx.outputs.lifecycle({ outputId: "o", at: ctx.time + 1 }).active', "later than ctx.time"),
        (ZONE, 'ctx.outputs.lifecycle({ outputId: "o" })', "at in lifecycle is missing"),
        (ZONE, 'ctx.outputs.lifecycle({ outputId: "o", at: ctx.time - 60001 })', "lookbackBars (1)"),
    ],
)
def test_wrong_drawing_calls(runtime, top, call, words):
    failure = failure_of(runtime, call, top, "lookbackBars: 1")
    assert failure.kind == "script"
    assert failure.line == (3 if call.startswith("return") else 4)
    assert words in failure.message


def test_invalidate_when_may_not_draw(runtime):
    top = declare(
        "hline", 'mode: "invalidateOnCustomFunction", invalidateWhen: (c) => c.outputs.end("o", "k")'
    )
    failure = failure_of(runtime, 'ctx.outputs.hline("o", { price: 1 });', top)
    assert (failure.line, failure.bar_index) == (2, 1)
    assert "invalidateWhen" in failure.message


def test_a_lifecycle_method_of_the_definitions_own_is_called_as_written(runtime):
    top = "const own = { n: 2, lifecycle(query) { return { ended: [this.n, query] }; } }, none = null;"
    calls = """[own.lifecycle({ outputId: ("x", "o"), at: 1 }).ended,
      none?.lifecycle({ outputId: "o", at: 1 }).ended,
      Array.of(own.lifecycle({ outputId: "o",
        at: own.lifecycle({ outputId: 1, at: 1 }).ended[0] }).ended[1].at)]"""
    assert observe(runtime, calls, minutes(1), top) == [[[2, {"outputId": "o", "at": 1}], None, [2]]]

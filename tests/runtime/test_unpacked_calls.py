"""The linker passes some literals as plain values. That must change nothing that a definition can see."""

import pytest

import onbar
from onbar.market.presets import random_bars
from tests.runtime.support import define, minutes, observe

TOP = """
  const field = (type) => ({ type, description: "d" });
  events.declare({ id: "e", payload: { z: field("string"), a: field("time") }, oncePer: { keys: ["z"] } });
  outputs.declare({ id: "h", kind: "hline", mode: "fixed", bars: 2 });
  outputs.declare({ id: "r", kind: "range", mode: "invalidateOnTouch" });
  const same = (value) => value;"""


@pytest.mark.parametrize(
    "call",
    [
        'ctx.emit("e", <{ payload: { a: ctx.time, z: String(ctx.barIndex % 7) }, price: 2, label: "L" }>)',
        'ctx.emit("e", <{ label: "L", subtitle: [1], start: ctx.bar(1).time, payload: { z: "", a: 0 } }>)',
        'ctx.emit("e", <{ label: "L", payload: { z: "z" } }>)',
        'ctx.emit("e", <{ label: "L", payload: { z: "z", a: 0, b: 1 } }>)',
        'ctx.emit("e", <{ label: "L", payload: { z: 1, a: 0.5 } }>)',
        'ctx.emit("e", <{ label: "L" }>)',
        'ctx.outputs.hline("h", <{ data: [ctx.random()], price: ctx.random(), key: `${ctx.low | 0}` }>)',
        'ctx.outputs.hline("r", <{ price: 1 }>)',
        'ctx.outputs.range("r", <{ color: "#000000", bottom: (0, ctx.low), top: ctx.high, start: 9 }>)',
        'ctx.outputs.range("r", <{ top: 1 }>)',
        "(<ctx.bar(ctx.barIndex % 5)>).high",
    ],
)
def test_it_does_what_the_object_would(runtime, call):
    def outcome(opening, closing):
        code = call.replace("(<ctx", f"({opening}ctx").replace("<{", f"{opening}{{")
        code = code.replace("}>", f"}}{closing}").replace(")>", f"){closing}")
        result = runtime.run(define(f"ctx.log({code});", TOP, "lookbackBars: 3"), random_bars(40))
        failures = [(each.message, each.line, each.count) for each in result.failures]
        return {**result.to_dict(), "usage": None, "failures": failures}

    unpacked = outcome("", "")
    assert unpacked["bars"] == 40
    assert unpacked == outcome("same(", ")")


def test_other_receivers_get_the_call_as_written(runtime):
    top = """
      const echo = function (...values) { return [this === own || this === own.outputs, ...values]; };
      const own = { emit: echo, bar: (n) => ({ high: n }), outputs: { hline: echo } }, label = "L";"""
    calls = """[own.emit("e", { payload: { b: 1, a: own.bar(2).high }, label }),
      own.outputs.hline("h", { price: 1, key: "k" })].map((each) => JSON.stringify(each))"""
    assert observe(runtime, calls, minutes(1), top) == [
        ['[true,"e",{"payload":{"b":1,"a":2},"label":"L"}]', '[true,"h",{"price":1,"key":"k"}]']
    ]


def test_a_repeated_drawing_call_still_counts_when_something_changed(runtime):
    top = """
      outputs.declare({ id: "h", kind: "hline", mode: "extend" });
      const draw = (ctx, key) => ctx.outputs.hline("h", { key, price: 1 });
      let kept;
      timeframes.use({ tf: "4m", onBar: () => draw(kept, "k") });"""
    body = """
      kept = ctx;
      draw(ctx, "k");
      if (ctx.barIndex === 1) ctx.outputs.hline("h", { key: "k", price: 2 });
      for (let n = 0; n < 2 && ctx.barIndex === 0; n++) draw(ctx, undefined);"""
    result = runtime.run(define(body, top), minutes(4))
    assert [item["price"] for item in result.outputs["h"]["items"]] == [1, 1, 1]
    assert [(failure.bar_index, "handler" in failure.message) for failure in result.failures] == [(3, True)]


def test_loops_over_a_lifecycle_list(runtime):
    top = """
      outputs.declare({ id: "h", kind: "hline", mode: "fixed", bars: 2 });
      const own = { lifecycle: () => ({ ended: new Set([7, 8]) }) };"""
    before = """
      const seen = [];
      ctx.outputs.hline("h", { price: ctx.barIndex })
      for (const item of ctx.outputs.lifecycle({ outputId: "h", at: ctx.time }).ended) seen.push(item.price)
      for (const a of (own.lifecycle({ outputId: "h", at: 0 }).ended)) {
        for (const b of own.lifecycle({ outputId: a, at: 0 }).ended)
          if (b === 8) break; else seen.push(a * b);
      }"""
    assert observe(runtime, "seen", minutes(4), top, before=before) == [[49, 56]] * 2 + [
        [0, 49, 56],
        [1, 49, 56],
    ]


def test_an_item_that_nothing_saw_active_is_frozen_and_has_a_past(runtime):
    top = 'outputs.declare({ id: "h", kind: "hline", mode: "fixed", bars: 1 });'
    before = """
      if (ctx.barIndex === 0) return ctx.outputs.hline("h", { price: 1 });
      const [last] = ctx.outputs.lifecycle({ outputId: "h", at: ctx.time }).ended;
      const [first] = ctx.outputs.lifecycle({ outputId: "h", at: ctx.bar(1).time }).active;"""
    seen = "[first, last].map((item) => [Object.isFrozen(item), item.endReason])"
    assert observe(runtime, seen, minutes(2), top, before=before) == [[[True, None], [True, "fixed"]]]


def test_a_repeated_emit_is_counted_and_follows_forgotten_keys():
    top = """
      const payload = { n: { type: "integer", description: "d" } };
      for (const id of ["a", "b"]) events.declare({ id, payload, oncePer: { keys: ["n"] } });"""
    body = """
      ctx.log(ctx.emit("a", { label: "x", payload: { n: 1 } }));
      if (ctx.barIndex >= 3) ctx.emit("b", { label: "x", payload: { n: ctx.barIndex } });"""
    with onbar.Runtime(onbar.Limits(remembered_keys=2)) as small:
        result = small.run(define(body, top), minutes(6))
    assert [log.message for log in result.logs] == ["true", "false", "false", "false", "false", "true"]
    assert result.suppressed_by_event == {"a": 4, "b": 0}

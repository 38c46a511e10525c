"""The linker passes some literals as plain values. That must change nothing that a definition can see."""

import pytest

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

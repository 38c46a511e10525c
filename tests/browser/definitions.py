"""Definitions whose drawings are known by bar index, for the bars of `wave`."""

import json

from tests.browser.chart import MARKUP

MARK_ONE_BAR = """\
meta({ kind: "flow", name: "One mark" });
params.declare({ id: "shift", type: "integer", default: 0, min: -50, max: 50, description: "Bars later" });
events.declare({ id: "mark", intent: "long" });

export function onBar(ctx) {
  if (ctx.barIndex === 220 + ctx.params.shift) ctx.emit("mark", { label: "Here" });
}
"""

EVERY_OUTPUT = """\
meta({ kind: "flow", name: "Every output" });
events.declare({ id: "peak", intent: "short", payload: {
  count: { type: "integer", description: "Peaks so far" }, at: { type: "time", description: "When" } } });
events.declare({ id: "trough", intent: "long" });
events.declare({ id: "quiet", paint: "none" });
outputs.declare({ id: "level", kind: "line", color: "#aa00aa" });
outputs.declare({ id: "below", kind: "histogram", pane: "own", color: "#00aaaa", label: "Own pane" });
outputs.declare({ id: "dot", kind: "marker", color: "#aaaa00" });
outputs.declare({ id: "leg", kind: "segment", color: "#5500ff" });
outputs.declare({ id: "line", kind: "hline", mode: "fixed", bars: 30, color: "#ff5500" });
outputs.declare({ id: "zone", kind: "range", mode: "extend", color: "#fe00ff55" });

export function onBar(ctx) {
  const i = ctx.barIndex;
  const payload = { count: (i - 12) / 50, at: ctx.time };
  if (i % 50 === 12) ctx.emit("peak", { label: "Peak", subtitle: ["no.", payload.count], payload });
  if (i % 50 === 37) ctx.emit("trough", { label: "Trough" });
  if (i === 250) ctx.emit("quiet", { label: "Quiet" });
  ctx.outputs.line("level", i >= 200 && i <= 240 ? 108 : NaN);
  ctx.outputs.histogram("below", i >= 260 ? 5000 : NaN);
  if (i === 230) ctx.outputs.marker("dot", { price: 104, shape: "square", label: "Dot" });
  const from = { time: ctx.bar(40).time, price: 92 };
  if (i === 290) ctx.outputs.segment("leg", { from, to: { time: ctx.time, price: 106 } });
  if (i === 190) ctx.outputs.hline("line", { price: 94, start: ctx.bar(10).time });
  if (i === 270) ctx.outputs.range("zone", { top: 102, bottom: 96 });
}
"""

LAYER = """\
meta({ kind: "indicator" });
outputs.declare({
  id: "shade",
  kind: "layer",
  layout: (v) => v.data.map((r) => [v.x(r.start), v.x(r.time), v.y(r.data.top), v.y(r.data.bottom)]),
  paint(g, frame, view) {
    for (const [x1, x2, y1, y2] of frame) g.rect(x1, y1, x2 - x1, y2 - y1, { fill: "#aa5500" });
    g.text(60, view.height / 2, `last ${view.bars.at(-1).volume - 1000}`);
  },
});

export function onBar(ctx) {
  if (ctx.barIndex === 220) ctx.outputs.layer("shade", { top: 104, bottom: 96 }, { start: ctx.bar(30).time });
}
"""

MARKUP_EVERYWHERE = """\
const text = TEXT;
meta({ kind: "flow", name: text });
params.declare({ id: "word", type: "string", default: text, description: text });
events.declare({ id: "mark", description: text, payload: { note: { type: "string", description: text } } });
outputs.declare({ id: "line", kind: "line", label: text, pane: text });

export function onBar(ctx) {
  ctx.outputs.line("line", ctx.close);
  if (ctx.barIndex !== 250) return;
  ctx.emit("mark", { label: text, subtitle: text, payload: { note: text } });
  ctx.log(text);
  throw new Error(text);
}
""".replace("TEXT", json.dumps(MARKUP))

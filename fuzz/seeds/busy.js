// Sends every kind of message: a manifest, questions, pages, series, warnings, accum and a display list.
meta({ kind: "flow", name: "Busy", warmupBars: 1 });
const size = params.declare({ id: "size", type: "integer", default: 2, min: 1 });
events.declare({
  id: "e",
  payload: {
    n: { type: "number", description: "n" },
    day: { type: "string", description: "day" },
    at: { type: "time", description: "at", nullable: true },
  },
  oncePer: { keys: ["n"] },
});
for (const kind of ["line", "marker", "segment", "candle", "background", "table"]) outputs.declare({ id: kind, kind });
outputs.declare({ id: "low", kind: "line", width: 1, style: "step" });
outputs.declare({ id: "fill", kind: "fill", between: ["line", "low"] });
outputs.declare({ id: "hline", kind: "hline", mode: "invalidateOnEvent", eventIds: ["e"] });
outputs.declare({ id: "range", kind: "range", mode: "fixed", bars: 1 });
outputs.declare({
  id: "layer",
  kind: "layer",
  layout() {},
  paint(g) {
    g.path([[0, 0], [1, 1]], { stroke: "#112233", dash: [1] });
    g.text(0, 0, "t");
    g.circle(0, 0, 1);
  },
});
timeframes.use({ tf: "2m", session: { open: "00:00", close: "01:00", tz: "UTC" } });
const points = indicators.use({ indicatorId: "swing-points", version: 1, alias: "points", params: { strength: 1 } });
console.log("loaded");

export function onBar(ctx) {
  const { time, close: price, outputs } = ctx;
  ctx.session({ period: "week", open: "05:00", close: "06:00", tz: "Europe/London" });
  ctx.accum.levels = points.lifecycle({ outputId: "highs", at: time }).active;
  if (ctx.barIndex === 2) throw new Error("once");
  if (ctx.barIndex % 3 !== 1) return { line: price };
  ctx.log(size);
  outputs.hline("hline", { price, key: `${time}`, data: [1] });
  ctx.emit("e", { label: "l", start: time, payload: { n: price, day: ctx.localTime("Asia/Tokyo").date, at: time } });
  outputs.range("range", { top: price, bottom: 0, label: "r" });
  outputs.marker("marker", { price, color: "#112233" });
  outputs.segment("segment", { from: { time, price }, to: { time, price } });
  outputs.marker("marker", { price, key: "k" });
  outputs.remove("marker", "k");
  outputs.remove("range", "auto:0");
  outputs.candle("candle", { open: 1, high: 2, low: 1, close: 2, color: "#112233" });
  outputs.background("background", "#112233");
  outputs.table("table", [["a", 1.5, { text: true, color: "#112233" }]]);
  outputs.layer("layer", { price }, { key: "k" });
}

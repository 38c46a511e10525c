meta({
  kind: "flow",
  name: "Bullish RSI divergence",
  description: "A swing low under the one before it, on a higher RSI. It is known only once the swing is confirmed.",
  warmupBars: 50,
});
params.declare({ id: "strength", type: "integer", default: 5, min: 1, description: "Bars on each side of a swing" });
params.declare({ id: "oversold", type: "number", default: 30, min: 0, max: 100, description: "Most RSI at the first low" });
events.declare({
  id: "divergence",
  intent: "long",
  payload: {
    rsi: { type: "number", description: "RSI(14) at the new low" },
    earlierRsi: { type: "number", description: "RSI(14) at the low before" },
  },
});
const rsi = series.declare({ id: "rsi", compute: (ctx) => ctx.ta.rsi(14), plot: { label: "RSI", color: "#7e57c2", pane: "rsi" } });
outputs.declare({ id: "lows", kind: "segment", color: "#26a69a" });
outputs.declare({ id: "swing", kind: "marker", color: "#26a69a" });

interface Low {
  time: number;
  price: number;
  rsi: number;
}

let earlier: Low | null = null;

export function onBar(ctx: Ctx) {
  const pivot = ctx.ta.pivotLow(ctx.params.strength, ctx.params.strength);
  if (!pivot) return;
  const low: Low = { ...pivot, rsi: rsi.ago(ctx.params.strength) };
  if (earlier && earlier.rsi < ctx.params.oversold && low.price < earlier.price && low.rsi > earlier.rsi) {
    ctx.outputs.segment("lows", { from: { time: earlier.time, price: earlier.price }, to: pivot });
    ctx.outputs.marker("swing", { time: low.time, price: low.price });
    ctx.emit("divergence", {
      label: "Divergence",
      subtitle: [earlier.rsi.toFixed(0), low.rsi.toFixed(0)],
      start: low.time,
      payload: { rsi: low.rsi, earlierRsi: earlier.rsi },
    });
  }
  earlier = low;
}

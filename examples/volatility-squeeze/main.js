meta({
  kind: "flow",
  name: "Volatility squeeze",
  description: "The first close outside the Bollinger bands, soon after they were at their narrowest.",
  warmupBars: 140,
});
params.declare({ id: "patience", type: "integer", default: 10, min: 1, description: "Bars that a squeeze stays valid" });
const lookback = params.declare({
  id: "lookback",
  type: "integer",
  default: 120,
  min: 10,
  description: "Bars over which the bands must be narrowest",
});

const payload = {
  squeezedAt: { type: "time", description: "The bar with the narrowest bands" },
  widthPct: { type: "number", description: "Their width then, as a percent of the price" },
};
events.declare({ id: "release_up", intent: "long", payload });
events.declare({ id: "release_down", intent: "short", payload });
outputs.declare({ id: "upper", kind: "line", color: "#2962ff" });
outputs.declare({ id: "lower", kind: "line", color: "#2962ff" });
outputs.declare({ id: "width", kind: "histogram", label: "Band width %", pane: "width" });

const narrowest = streams.lowest(lookback);

export function onBar(ctx) {
  const { upper, middle, lower } = ctx.ta.bollinger(20, 2);
  const width = ((upper - lower) / middle) * 100;
  if (width === narrowest.update(width)) ctx.accum.squeeze = { index: ctx.barIndex, time: ctx.time, width };

  const squeeze = ctx.accum.squeeze;
  if (squeeze && ctx.barIndex - squeeze.index <= ctx.params.patience && (ctx.close > upper || ctx.close < lower)) {
    const details = { squeezedAt: squeeze.time, widthPct: squeeze.width };
    if (ctx.close > upper) ctx.emit("release_up", { label: "Squeeze ↑", start: squeeze.time, payload: details });
    else ctx.emit("release_down", { label: "Squeeze ↓", start: squeeze.time, payload: details });
    ctx.accum.squeeze = null;
  }
  return { upper, lower, width };
}

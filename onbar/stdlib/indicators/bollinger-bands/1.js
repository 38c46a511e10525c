meta({
  kind: "indicator",
  name: "Bollinger bands",
  shortName: "BB",
  description:
    "A volatility envelope: a moving average, and bands some standard deviations above and below it. For squeezes, breakouts and mean reversion.",
});
params.declare({ id: "period", type: "integer", default: 20, min: 1, max: 1000000, description: "Length in bars" });
params.declare({ id: "stdDev", type: "number", default: 2, min: 0, description: "Standard deviations to each band" });
outputs.declare({ id: "upper", kind: "line", label: "Upper", color: "#2962ff" });
outputs.declare({ id: "middle", kind: "line", label: "Middle", color: "#ff6d00" });
outputs.declare({ id: "lower", kind: "line", label: "Lower", color: "#2962ff" });

export function onBar(ctx) {
  return ctx.ta.bollinger(ctx.params.period, ctx.params.stdDev);
}

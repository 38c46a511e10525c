meta({
  kind: "indicator",
  name: "Moving average convergence divergence",
  shortName: "MACD",
  description:
    "Momentum as the gap between a fast and a slow EMA (MACD), with its signal line and their difference as a histogram.",
});
params.declare({ id: "fast", type: "integer", default: 12, min: 1, max: 1000000, description: "The fast EMA's length" });
params.declare({ id: "slow", type: "integer", default: 26, min: 1, max: 1000000, description: "The slow EMA's length" });
params.declare({ id: "signal", type: "integer", default: 9, min: 1, max: 1000000, description: "The signal's length" });
outputs.declare({ id: "macd", kind: "line", label: "MACD", color: "#2962ff", pane: "macd" });
outputs.declare({ id: "signal", kind: "line", label: "Signal", color: "#ff6d00", pane: "macd" });
outputs.declare({ id: "histogram", kind: "histogram", label: "Histogram", color: "#26a69a", pane: "macd" });

export function onBar(ctx) {
  return ctx.ta.macd(ctx.params.fast, ctx.params.slow, ctx.params.signal);
}

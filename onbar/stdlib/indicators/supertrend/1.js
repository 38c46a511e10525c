const factor = params.declare({ id: "factor", type: "number", default: 3, min: 0.01, description: "Distance, in ATRs" });
const period = params.declare({
  id: "period",
  type: "integer",
  default: 10,
  min: 1,
  max: 1000000,
  description: "Bars in the ATR",
});
meta({
  kind: "indicator",
  name: "Supertrend",
  shortName: "Supertrend",
  description:
    "A trailing stop that follows the trend at a multiple of the ATR, and changes sides on a close beyond it.",
  warmupBars: period,
});
outputs.declare({ id: "supertrend", kind: "line", label: "Supertrend", color: "#26a69a", style: "step" });
outputs.declare({ id: "trend", kind: "histogram", label: "Trend", pane: "trend" });

export function onBar(ctx) {
  const { value, isUp } = ctx.ta.supertrend(factor, period);
  if (Number.isNaN(value)) return;
  const color = isUp ? "#26a69a" : "#ef5350";
  ctx.outputs.line("supertrend", value, { color });
  ctx.outputs.histogram("trend", isUp ? 1 : -1, { color });
}

meta({
  kind: "indicator",
  name: "Market structure",
  shortName: "Structure",
  description:
    "The first close beyond the latest swing: a break of structure (BOS) with the trend, or a change of character (CHOCH, market structure shift) against it. From smart money concepts (SMC).",
});
const strength = params.declare({
  id: "strength",
  type: "integer",
  default: 5,
  min: 1,
  max: 1000000,
  description: "Bars on each side that a swing must exceed",
});
outputs.declare({ id: "bullish", kind: "hline", label: "Bullish break", color: "#26a69a", mode: "extend" });
outputs.declare({ id: "bearish", kind: "hline", label: "Bearish break", color: "#ef5350", mode: "extend" });
outputs.declare({ id: "trend", kind: "line", label: "Trend", pane: "trend", style: "step" });

let high = null;
let low = null;
let trend = NaN;

function markBreak(ctx, id, swing, direction) {
  const key = String(swing.time);
  ctx.outputs.hline(id, { key, price: swing.price, start: swing.time, label: trend === -direction ? "CHoCH" : "BOS" });
  ctx.outputs.end(id, key);
  trend = direction;
}

export function onBar(ctx) {
  if (high && ctx.close > high.price) {
    markBreak(ctx, "bullish", high, 1);
    high = null;
  }
  if (low && ctx.close < low.price) {
    markBreak(ctx, "bearish", low, -1);
    low = null;
  }
  high = ctx.ta.pivotHigh(strength, strength) ?? high;
  low = ctx.ta.pivotLow(strength, strength) ?? low;
  return { trend };
}

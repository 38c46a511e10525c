meta({
  kind: "indicator",
  name: "Swing points",
  shortName: "Swings",
  description:
    "Swing highs and lows (pivots, fractals) as support and resistance levels, from the bar that confirms each until a close beyond it. For liquidity sweeps and breaks of structure.",
});
params.declare({
  id: "strength",
  type: "integer",
  default: 3,
  min: 1,
  max: 1000000,
  description: "Bars on each side that a swing must exceed",
});
outputs.declare({
  id: "highs",
  kind: "hline",
  label: "Swing high",
  color: "#ef5350",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: (ctx, level) => ctx.close > level.price,
});
outputs.declare({
  id: "lows",
  kind: "hline",
  label: "Swing low",
  color: "#26a69a",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: (ctx, level) => ctx.close < level.price,
});

export function onBar(ctx) {
  const { strength } = ctx.params;
  const high = ctx.ta.pivotHigh(strength, strength);
  if (high) ctx.outputs.hline("highs", { price: high.price, start: high.time });
  const low = ctx.ta.pivotLow(strength, strength);
  if (low) ctx.outputs.hline("lows", { price: low.price, start: low.time });
}

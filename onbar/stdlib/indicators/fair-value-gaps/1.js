meta({
  kind: "indicator",
  name: "Fair value gaps",
  shortName: "FVG",
  description:
    "Bullish and bearish imbalance zones (FVG): the gap between the first and third of three candles, active until price fills it. For retests and fills.",
});
const fillType = params.declare({
  id: "fillType",
  type: "enum",
  options: ["close", "wick"],
  default: "close",
  description: "What must be strictly beyond a gap's far edge to end it",
});
outputs.declare({
  id: "bullish",
  kind: "range",
  label: "Bullish gap",
  color: "#26a69a",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: fillType === "wick" ? (ctx, gap) => ctx.low < gap.bottom : (ctx, gap) => ctx.close < gap.bottom,
});
outputs.declare({
  id: "bearish",
  kind: "range",
  label: "Bearish gap",
  color: "#ef5350",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: fillType === "wick" ? (ctx, gap) => ctx.high > gap.top : (ctx, gap) => ctx.close > gap.top,
});

export function onBar(ctx) {
  const first = ctx.bar(2);
  if (ctx.low > first.high) {
    ctx.outputs.range("bullish", { top: ctx.low, bottom: first.high, start: ctx.bar(1).time });
  } else if (ctx.high < first.low) {
    ctx.outputs.range("bearish", { top: first.low, bottom: ctx.high, start: ctx.bar(1).time });
  }
}

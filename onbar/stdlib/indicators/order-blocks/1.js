meta({
  kind: "indicator",
  name: "Order blocks",
  shortName: "OB",
  description:
    "Supply and demand zones: the last opposite candle before a close beyond the latest swing, until the price passes through it (mitigation). From smart money concepts (SMC).",
});
const strength = params.declare({
  id: "strength",
  type: "integer",
  default: 5,
  min: 1,
  max: 1000000,
  description: "Bars on each side that a swing must exceed",
});
const fillType = params.declare({
  id: "fillType",
  type: "enum",
  options: ["close", "wick"],
  default: "close",
  description: "What must pass the far edge to end a block",
});
outputs.declare({
  id: "bullish",
  kind: "range",
  label: "Bullish block",
  color: "#26a69a",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: (ctx, block) => (fillType === "wick" ? ctx.low : ctx.close) < block.bottom,
});
outputs.declare({
  id: "bearish",
  kind: "range",
  label: "Bearish block",
  color: "#ef5350",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: (ctx, block) => (fillType === "wick" ? ctx.high : ctx.close) > block.top,
});

let high = null;
let low = null;
let lastFall = null;
let lastRise = null;

function markBlock(ctx, id, swing, candle) {
  if (!candle || candle.time < swing.time) return;
  ctx.outputs.range(id, { top: candle.high, bottom: candle.low, start: candle.time });
}

export function onBar(ctx) {
  if (high && ctx.close > high.price) {
    markBlock(ctx, "bullish", high, lastFall);
    lastFall = null;
    high = null;
  }
  if (low && ctx.close < low.price) {
    markBlock(ctx, "bearish", low, lastRise);
    lastRise = null;
    low = null;
  }
  high = ctx.ta.pivotHigh(strength, strength) ?? high;
  low = ctx.ta.pivotLow(strength, strength) ?? low;
  if (ctx.close < ctx.open) lastFall = ctx.bar(0);
  if (ctx.close > ctx.open) lastRise = ctx.bar(0);
}

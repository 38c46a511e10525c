import { reading, report } from "./readers.js";

meta({ kind: "flow", name: "Gaps of its own" });
const mode = "invalidateOnCustomFunction";
outputs.declare({ id: "bullish", kind: "range", mode, invalidateWhen: (ctx, gap) => ctx.close < gap.bottom });
outputs.declare({ id: "bearish", kind: "range", mode, invalidateWhen: (ctx, gap) => ctx.close > gap.top });

export function onBar(ctx) {
  const first = ctx.bar(2);
  if (ctx.low > first.high) {
    ctx.outputs.range("bullish", { top: ctx.low, bottom: first.high, start: ctx.bar(1).time });
  } else if (ctx.high < first.low) {
    ctx.outputs.range("bearish", { top: first.low, bottom: ctx.high, start: ctx.bar(1).time });
  }
  if (reading === "fills") {
    for (const gap of ctx.outputs.lifecycle({ outputId: "bullish", at: ctx.time }).ended) report(ctx, gap);
    for (const gap of ctx.outputs.lifecycle({ outputId: "bearish", at: ctx.time }).ended) report(ctx, gap);
    return;
  }
  for (const gap of ctx.outputs.lifecycle({ outputId: "bullish", at: ctx.time }).carried) {
    if (ctx.low <= gap.top) report(ctx, gap);
  }
  for (const gap of ctx.outputs.lifecycle({ outputId: "bearish", at: ctx.time }).carried) {
    if (ctx.high >= gap.bottom) report(ctx, gap);
  }
}

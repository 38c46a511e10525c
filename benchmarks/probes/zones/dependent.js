import { reading, report } from "./readers.js";

meta({ kind: "flow", name: "Gaps from the library" });
const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps" });

export function onBar(ctx) {
  if (reading === "fills") {
    for (const gap of gaps.lifecycle({ outputId: "bullish", at: ctx.time }).ended) report(ctx, gap);
    for (const gap of gaps.lifecycle({ outputId: "bearish", at: ctx.time }).ended) report(ctx, gap);
    return;
  }
  for (const gap of gaps.lifecycle({ outputId: "bullish", at: ctx.time }).carried) {
    if (ctx.low <= gap.top) report(ctx, gap);
  }
  for (const gap of gaps.lifecycle({ outputId: "bearish", at: ctx.time }).carried) {
    if (ctx.high >= gap.bottom) report(ctx, gap);
  }
}

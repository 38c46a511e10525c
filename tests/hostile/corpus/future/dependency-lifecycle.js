// expect: failed script
meta({ kind: "flow" });
const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps" });
export function onBar(ctx) {
  gaps.lifecycle({ outputId: "bullish", at: ctx.closeTime }); // <- here
}

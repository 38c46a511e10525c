meta({
  kind: "flow",
  name: "Bounce from a fair value gap",
  description: "A bar that dips into a wide bullish gap and closes above it. The gaps come from the library.",
  warmupBars: 20,
});
params.declare({ id: "minAtr", type: "number", default: 0.75, min: 0, description: "Least height of a gap, in ATRs" });
const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps", params: { fillType: "wick" } });
events.declare({
  id: "bounce",
  intent: "long",
  payload: {
    created: { type: "time", description: "The bar that made the gap" },
    top: { type: "number", description: "The gap's near edge" },
  },
  oncePer: { keys: ["created"] },
});
outputs.declare({ id: "held", kind: "range", label: "Gap that held", color: "#26a69a", mode: "fixed", bars: 12 });

export function onBar(ctx) {
  const least = ctx.params.minAtr * ctx.ta.atr(14);
  // `carried` leaves out a gap made on this bar, which always touches it.
  for (const gap of gaps.lifecycle({ outputId: "bullish", at: ctx.time }).carried) {
    if (ctx.low > gap.top || ctx.close <= gap.top || gap.endedAt !== null || gap.top - gap.bottom < least) continue;
    const payload = { created: gap.createdAt, top: gap.top };
    if (ctx.emit("bounce", { label: "Gap bounce", start: gap.start, payload })) {
      ctx.outputs.range("held", { top: gap.top, bottom: gap.bottom, start: gap.start });
    }
  }
}

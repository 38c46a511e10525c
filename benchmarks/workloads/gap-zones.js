meta({ kind: "flow", name: "Gap zones" });
events.declare({
  id: "filled",
  payload: {
    bottom: { type: "number", description: "The lower edge of the gap" },
    created: { type: "time", description: "When the gap formed" },
  },
});
outputs.declare({
  id: "zones",
  kind: "range",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: (ctx, gap) => ctx.close < gap.bottom,
});

export function onBar(ctx) {
  for (const gap of ctx.outputs.lifecycle({ outputId: "zones", at: ctx.time }).ended) {
    ctx.emit("filled", { label: "Filled", start: gap.start, payload: { bottom: gap.bottom, created: gap.createdAt } });
  }
  const first = ctx.bar(2);
  if (ctx.low > first.high) ctx.outputs.range("zones", { top: ctx.low, bottom: first.high, start: ctx.bar(1).time });
}

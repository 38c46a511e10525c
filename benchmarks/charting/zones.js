meta({ kind: "flow", name: "Zones" });
events.declare({ id: "zone", intent: "long", payload: { top: { type: "number", description: "Its top" } } });
outputs.declare({ id: "zone", kind: "range", mode: "fixed", bars: 120 });

export function onBar(ctx) {
  if (ctx.barIndex % 50 !== 25) return;
  ctx.outputs.range("zone", { top: ctx.high, bottom: ctx.low, label: "Zone" });
  ctx.emit("zone", { label: "New zone", subtitle: ctx.high.toFixed(2), payload: { top: ctx.high } });
}

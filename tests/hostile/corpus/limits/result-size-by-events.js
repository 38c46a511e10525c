// expect: failed limit
// says: Limits.result_mb
// limits: result_mb=1
// bars: 500
meta({ kind: "flow" });
events.declare({ id: "e", payload: { text: { type: "string", description: "Padding" } } });
export function onBar(ctx) {
  ctx.emit("e", { label: "big", payload: { text: "x".repeat(4000) } });
}

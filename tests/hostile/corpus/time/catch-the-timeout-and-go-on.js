// expect: failed timeout
// processed: 1
// limits: execution_seconds=0.05
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  try { for (;;) {} } catch {}
  ctx.emit("e", { label: "still here" });
}

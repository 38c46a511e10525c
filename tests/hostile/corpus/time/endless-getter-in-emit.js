// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  ctx.emit("e", { get label() { for (;;) {} } });
}

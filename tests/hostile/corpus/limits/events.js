// expect: failed limit
// says: Limits.events
// limits: events=50
// events: 50
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  for (;;) ctx.emit("e", { label: "again" });
}

// expect: failed limit
// says: Limits.events
// limits: events=2500
// bars: 3000
// events: 2500
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  ctx.emit("e", { label: "again" });
}

// expect: failed limit
// says: Limits.events
// limits: events=50
// events: 50
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  for (let i = 0; i < 99; i++) try { ctx.emit("e", { label: "again" }); } catch {}
}

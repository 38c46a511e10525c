// expect: failed script
// events: 0
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  ctx.emit("e", { label: "x", start: ctx.closeTime }); // <- here
}

// expect: failed limit
// says: Limits.label_chars
// events: 0
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  ctx.emit("e", { label: "x".repeat(121) }); // <- here
}

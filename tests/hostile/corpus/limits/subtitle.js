// expect: failed limit
// says: Limits.subtitle_chars
// events: 0
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  ctx.emit("e", { label: "x", subtitle: "x".repeat(1e6) }); // <- here
}

// expect: failed limit
// says: Limits.payload_bytes
// events: 0
meta({ kind: "flow" });
events.declare({ id: "e", payload: { text: { type: "string", description: "Padding" } } });
export function onBar(ctx) {
  ctx.emit("e", { label: "big", payload: { text: "↑".repeat(1500) } }); // <- here
}

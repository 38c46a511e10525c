// expect: failed limit
// says: Limits.payload_bytes
meta({ kind: "flow" });
outputs.declare({ id: "level", kind: "hline", mode: "extend" });
export function onBar(ctx) {
  ctx.outputs.hline("level", { price: 1, data: "x".repeat(1e6) }); // <- here
}

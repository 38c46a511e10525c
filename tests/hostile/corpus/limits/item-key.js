// expect: failed limit
// says: Limits.key_chars
meta({ kind: "flow" });
outputs.declare({ id: "level", kind: "hline", mode: "extend" });
export function onBar(ctx) {
  ctx.outputs.hline("level", { price: 1, key: "k".repeat(1e6) }); // <- here
}

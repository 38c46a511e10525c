// expect: failed limit
// says: Limits.items
// limits: items=50
meta({ kind: "flow" });
outputs.declare({ id: "level", kind: "hline", mode: "extend" });
export function onBar(ctx) {
  for (;;) ctx.outputs.hline("level", { price: 1 });
}

// expect: failed limit
// says: Limits.items
// limits: items=50
meta({ kind: "flow" });
outputs.declare({ id: "heat", kind: "layer", layout() {}, paint() {} });
export function onBar(ctx) {
  for (;;) ctx.outputs.layer("heat", 1);
}

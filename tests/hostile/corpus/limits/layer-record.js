// expect: failed limit
// says: Limits.record_kb
meta({ kind: "flow" });
outputs.declare({ id: "heat", kind: "layer", layout() {}, paint() {} });
export function onBar(ctx) {
  ctx.outputs.layer("heat", "x".repeat(3e5)); // <- here
}

// expect: failed limit
// says: Limits.items
// limits: items=50
meta({ kind: "flow" });
outputs.declare({ id: "mark", kind: "marker" });
export function onBar(ctx) {
  for (;;) ctx.outputs.marker("mark", { price: 1 });
}

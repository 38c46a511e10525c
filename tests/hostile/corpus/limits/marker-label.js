// expect: failed limit
// says: Limits.label_chars
meta({ kind: "flow" });
outputs.declare({ id: "mark", kind: "marker" });
export function onBar(ctx) {
  ctx.outputs.marker("mark", { price: 1, label: "x".repeat(1e6) }); // <- here
}

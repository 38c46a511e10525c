// expect: failed script
meta({ kind: "flow" });
params.declare({ id: "n", type: "integer", default: 1 });
export function onBar(ctx) {
  ctx.params.n = 2; // <- here
}

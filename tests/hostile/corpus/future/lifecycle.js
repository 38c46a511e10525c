// expect: failed script
meta({ kind: "flow" });
outputs.declare({ id: "level", kind: "hline", mode: "extend" });
export function onBar(ctx) {
  ctx.outputs.lifecycle({ outputId: "level", at: ctx.closeTime }); // <- here
}

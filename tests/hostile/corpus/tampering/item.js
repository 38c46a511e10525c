// expect: failed script
meta({ kind: "flow" });
outputs.declare({ id: "level", kind: "hline", mode: "extend" });
export function onBar(ctx) {
  ctx.outputs.hline("level", { price: 1, data: { list: [] } });
  ctx.outputs.lifecycle({ outputId: "level", at: ctx.time }).active[0].data.list.push(1); // <- here
}

// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
outputs.declare({
  id: "level", kind: "hline", mode: "invalidateOnCustomFunction",
  invalidateWhen() { for (;;) {} }, // <- here
});
export function onBar(ctx) {
  ctx.outputs.hline("level", { price: 1 });
}

// expect: failed script
meta({ kind: "flow" });
outputs.declare({ id: "heat", kind: "layer", layout() {}, paint() {} });
export function onBar(ctx) {
  let chain = [];
  for (let i = 0; i < 1500; i++) chain = [chain];
  ctx.outputs.layer("heat", chain); // <- here
}

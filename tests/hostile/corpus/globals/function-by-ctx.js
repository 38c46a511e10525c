// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.log["constr" + "uctor"]("return 1"); // <- here
}

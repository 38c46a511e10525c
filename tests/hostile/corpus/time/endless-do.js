// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  do ctx.accum.n = 1; while (ctx.close > 0); // <- here
}

// expect: failed timeout
// says: Limits.execution_seconds
// bars: 1000
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let i = 0; i < 50000; i++) ctx.accum.n = i;
}

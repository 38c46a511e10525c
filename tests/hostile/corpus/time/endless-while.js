// expect: failed timeout
// says: Limits.execution_seconds
// bar: 2
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  if (ctx.barIndex < 2) return;
  while (true) {} // <- here
}

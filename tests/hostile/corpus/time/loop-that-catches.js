// expect: failed timeout
// says: Limits.execution_seconds
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  for (;;) try { for (;;) {} } catch {}
}

// expect: failed,invalid timeout
// says: Limits.run_seconds
// limits: run_seconds=0.2
meta({ kind: "flow" });
export function onBar(ctx) {
  for (;;) {}
}

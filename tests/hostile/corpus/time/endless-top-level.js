// expect: invalid timeout
// says: Limits.execution_seconds
// limits: execution_seconds=0.05
meta({ kind: "flow" });
for (;;) {} // <- here
export function onBar() {}

// expect: failed memory
// says: Limits.memory_mb
// limits: memory_mb=8
meta({ kind: "flow" });
export function onBar(ctx) {
  const kept = [];
  for (;;) kept.push({ n: kept.length });
}

// expect: failed memory
// limits: memory_mb=8
meta({ kind: "flow" });
export function onBar(ctx) {
  const kept = [];
  for (;;) try { kept.push(new Float64Array(1e5)); } catch {}
}

// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  const set = new Set([0]);
  for (const n of set) set.add(n + 1).delete(n); // <- here
}

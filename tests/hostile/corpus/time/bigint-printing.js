// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  Array(1000).fill(7n ** 300000n).forEach(String);
}

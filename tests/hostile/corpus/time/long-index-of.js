// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  "a".repeat(2e6).indexOf("a".repeat(1e6) + "b");
}

// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  "a".repeat(2e6).indexOf("a".repeat(5e5) + "b" + "a".repeat(5e5));
}

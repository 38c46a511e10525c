// expect: failed memory
// limits: memory_mb=16 execution_seconds=10
meta({ kind: "flow" });
export function onBar(ctx) {
  JSON.parse("[" + "{},".repeat(2e6) + "0]");
}

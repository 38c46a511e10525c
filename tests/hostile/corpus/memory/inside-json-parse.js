// expect: failed memory
// limits: memory_mb=8
meta({ kind: "flow" });
export function onBar(ctx) {
  JSON.parse("[" + "{},".repeat(5e5) + "0]");
}

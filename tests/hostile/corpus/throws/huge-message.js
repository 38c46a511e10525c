// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  throw new Error("x".repeat(3e6));
}

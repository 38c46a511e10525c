// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.localTime("x".repeat(3e6)); // <- here
}

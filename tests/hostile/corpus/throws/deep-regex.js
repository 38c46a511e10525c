// expect: failed script
// v8 expect: ok
// bars: 1
meta({ kind: "flow" });
export function onBar(ctx) {
  new RegExp("(?:".repeat(2e5) + ")".repeat(2e5));
}

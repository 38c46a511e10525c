// expect: failed script
// bars: 1
meta({ kind: "flow" });
export function onBar(ctx) {
  JSON.parse("[".repeat(5e5));
}

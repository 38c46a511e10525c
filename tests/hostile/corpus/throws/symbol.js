// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  throw Symbol("odd"); // <- here
}

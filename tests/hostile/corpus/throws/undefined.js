// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  throw undefined; // <- here
}

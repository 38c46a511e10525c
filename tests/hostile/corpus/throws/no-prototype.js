// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  throw Object.create(null); // <- here
}

// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  new globalThis["Pro" + "xy"]({}, {}); // <- here
}

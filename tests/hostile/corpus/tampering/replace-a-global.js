// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  globalThis.Map = class {}; // <- here
}

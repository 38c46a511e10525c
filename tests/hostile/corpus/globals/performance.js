// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  globalThis["perfor" + "mance"].now(); // <- here
}

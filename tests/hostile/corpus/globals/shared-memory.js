// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  new globalThis["Shared" + "ArrayBuffer"](8); // <- here
}

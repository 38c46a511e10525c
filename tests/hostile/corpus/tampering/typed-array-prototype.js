// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Object.defineProperty(Object.getPrototypeOf(Uint8Array.prototype), "subarray", { value() {} }); // <- here
}

// expect: ok
// paint: memory
// limits: memory_mb=8
meta({ kind: "flow" });
outputs.declare({
  id: "heat", kind: "layer",
  layout: () => new Uint8Array(2 ** 28), paint() {},
});
export function onBar() {}

// expect: ok
// paint: script
meta({ kind: "flow" });
outputs.declare({
  id: "heat", kind: "layer",
  layout() { throw null; }, paint() {},
});
export function onBar() {}

// expect: ok
// paint: script
meta({ kind: "flow" });
outputs.declare({
  id: "heat", kind: "layer",
  layout() { events.declare({ id: "late" }); }, paint() {},
});
export function onBar() {}

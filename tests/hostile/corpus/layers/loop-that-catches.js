// expect: ok
// paint: timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
outputs.declare({
  id: "heat", kind: "layer",
  layout() {}, paint() { for (;;) try { for (;;) {} } catch {} },
});
export function onBar() {}

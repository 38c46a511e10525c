// expect: ok
// paint: limit
meta({ kind: "flow" });
outputs.declare({
  id: "heat", kind: "layer",
  layout() {}, paint(g) { g.path(new Array(2 ** 32 - 1)); },
});
export function onBar() {}

// expect: ok
// paint: limit
// limits: paint_commands=500
meta({ kind: "flow" });
outputs.declare({
  id: "heat", kind: "layer",
  layout() {}, paint(g) { for (;;) g.line(0, 0, 1, 1); },
});
export function onBar() {}

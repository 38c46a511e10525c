// expect: ok
// paint: script
meta({ kind: "flow" });
outputs.declare({
  id: "heat", kind: "layer",
  layout() {}, paint(g) { g.rect(0, 0, 1, 1, { fill: '"><script>alert(1)</script>' }); },
});
export function onBar() {}

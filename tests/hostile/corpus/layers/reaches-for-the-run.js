// expect: ok
// paint: script
meta({ kind: "flow" });
let kept;
outputs.declare({ id: "heat", kind: "layer", layout: () => kept.close, paint() {} });
export function onBar(ctx) {
  kept = ctx;
}

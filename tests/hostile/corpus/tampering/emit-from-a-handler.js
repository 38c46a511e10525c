// expect: failed script
// events: 0
meta({ kind: "flow" });
events.declare({ id: "e" });
let kept;
timeframes.use({ tf: "2m", onBar: () => kept.emit("e", { label: "x" }) }); // <- here
export function onBar(ctx) {
  kept = ctx;
}

// expect: failed script
// events: 0
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.emit("constructor", { label: "x" }); // <- here
}

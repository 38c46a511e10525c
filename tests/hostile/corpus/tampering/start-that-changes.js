// expect: ok
// events: 5
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  let reads = 0;
  ctx.emit("e", { label: "x", get start() { return reads++ ? 4e12 : ctx.time; } });
}

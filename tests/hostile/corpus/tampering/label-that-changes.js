// expect: ok
// events: 5
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  let reads = 0;
  ctx.emit("e", { get label() { return reads++ ? "x".repeat(1e5) : "short"; } });
}

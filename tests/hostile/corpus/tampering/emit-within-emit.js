// expect: ok
// events: 10
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  let nested = false;
  ctx.emit("e", { get label() { nested ||= ctx.emit("e", { label: "inner" }); return "outer"; } });
}

// expect: ok
// events: 0
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  const emit = () => ctx.emit("e", { label: "too late" });
  ctx.accum.trap = { get value() { return emit(); }, toJSON: emit };
}

// expect: ok
// events: 5
meta({ kind: "flow" });
events.declare({ id: "constructor", payload: { toJSON: { type: "number", description: "A number" } } });
outputs.declare({ id: "toString", kind: "line" });
params.declare({ id: "valueOf", type: "number", default: 1 });
export function onBar(ctx) {
  ctx.emit("constructor", { label: "x", payload: { toJSON: ctx.params.valueOf } });
  return { toString: 1 };
}

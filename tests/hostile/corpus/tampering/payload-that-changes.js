// expect: ok
// events: 5
meta({ kind: "flow" });
events.declare({ id: "e", payload: { n: { type: "number", description: "A number" } } });
export function onBar(ctx) {
  let reads = 0;
  const payload = Object.create(null, { toJSON: { value: () => ({ forged: true }) } });
  Object.defineProperty(payload, "n", { enumerable: true, get: () => (reads++ ? "text" : 1) });
  ctx.emit("e", { label: "x", payload });
}

// expect: failed limit
// says: Limits.result_mb
// limits: result_mb=1
meta({ kind: "flow" });
events.declare({ id: "e", payload: { text: { type: "string", description: "Padding" } } });
const text = "x".repeat(4000);
export function onBar(ctx) {
  for (let i = 0; i < 2000; i++) ctx.emit("e", { label: "big", payload: { text } });
}

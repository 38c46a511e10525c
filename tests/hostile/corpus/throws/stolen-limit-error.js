// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  let Refusal;
  try { ctx.bar(-1); } catch (error) { Refusal = error.constructor; }
  throw Object.assign(new Refusal("Limits.memory_mb", "memory"), { kind: "memory" });
}

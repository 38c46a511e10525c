// expect: failed memory
// events: 0
// limits: memory_mb=8
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  try {
    new ArrayBuffer(8, { maxByteLength: 2 ** 30 }).transfer(2 ** 30);
  } catch {}
  ctx.emit("e", { label: "survived" });
}

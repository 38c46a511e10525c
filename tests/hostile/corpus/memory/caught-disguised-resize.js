// expect: failed memory
// events: 0
// limits: memory_mb=8
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  try {
    const buffer = new ArrayBuffer(8, { maxByteLength: 2 ** 30 });
    Object.defineProperty(buffer, "maxByteLength", { value: 0 }).resize(2 ** 30);
  } catch {}
  ctx.emit("e", { label: "survived" });
}

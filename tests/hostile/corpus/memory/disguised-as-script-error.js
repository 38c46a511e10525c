// expect: failed memory
// limits: memory_mb=8
meta({ kind: "flow" });
export function onBar(ctx) {
  try { new Uint8Array(2 ** 28); } catch { throw new Error("only a typo"); }
}

// expect: failed memory
// bars: 500
// limits: memory_mb=8
meta({ kind: "flow" });
export function onBar(ctx) {
  (ctx.accum.kept ??= []).push(new Uint8Array(1e5));
}

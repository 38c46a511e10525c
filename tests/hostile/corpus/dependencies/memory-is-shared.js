// expect: failed memory
// says: Limits.memory_mb
// limits: memory_mb=16
meta({ kind: "flow" });
indicators.use({ indicatorId: "other", version: 1, alias: "other" });
export function onBar(ctx) {
  ctx.accum.kept ??= new Uint8Array(10 << 20);
}
//# @other
meta({ kind: "indicator" });
export function onBar(ctx) {
  ctx.accum.kept ??= new Uint8Array(10 << 20);
}

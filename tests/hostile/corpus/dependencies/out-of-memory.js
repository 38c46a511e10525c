// expect: failed dependency
// says: Limits.memory_mb
// limits: memory_mb=8
meta({ kind: "flow" });
indicators.use({ indicatorId: "other", version: 1, alias: "other" });
export function onBar() {}
//# @other
meta({ kind: "indicator" });
export function onBar(ctx) {
  new Uint8Array(2 ** 28);
}

// expect: ok
// log: undefined undefined
meta({ kind: "flow" });
indicators.use({ indicatorId: "other", version: 1, alias: "other" });
export function onBar(ctx) {
  ctx.log(typeof ctx.accum.planted, typeof globalThis.planted);
}
//# @other
meta({ kind: "indicator" });
export function onBar(ctx) {
  ctx.accum.planted = 1;
  try { globalThis.planted = 1; } catch {}
}

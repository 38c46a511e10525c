// expect: ok
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.accum.self = ctx.accum;
  ctx.accum.sparse = new Array(2 ** 32 - 1);
  ctx.accum.odd = [1n, Symbol(), () => 1, NaN, "\ud800", ctx];
}

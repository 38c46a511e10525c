// expect: ok
// log: true
meta({ kind: "flow" });
export function onBar(ctx) {
  const before = ctx.close;
  try { ctx.close = -1; } catch {}
  try { ctx.bar(0).close = -1; } catch {}
  try { Object.defineProperty(ctx, "close", { value: -1 }); } catch {}
  ctx.log(ctx.bar(0).close === before && ctx.ta.sma(1) === before && before > 0);
}

// expect: ok
// log: 4
meta({ kind: "flow" });
export function onBar(ctx) {
  for (const part of [ctx, ctx.ta, ctx.outputs, ctx.accum, ctx.bar(0)]) try { Object.freeze(part); } catch {}
  ctx.log(ctx.barIndex);
}

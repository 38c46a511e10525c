// expect: ok
// bars: 1
meta({ kind: "flow" });
export function onBar(ctx) {
  const wide = {};
  for (let i = 0; i < 20000; i++) Object.defineProperty(wide, `key${i}`, {});
  ctx.accum.copies = Array(2e5).fill(wide);
}

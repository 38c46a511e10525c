// expect: ok
// bars: 1
meta({ kind: "flow" });
export function onBar(ctx) {
  let key = '"'.repeat(1000);
  for (let i = 0; i < 25; i++) key = new Map([[key, 1]]);
  ctx.accum.map = key;
}

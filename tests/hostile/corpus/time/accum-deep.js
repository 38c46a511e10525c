// expect: ok
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let i = 0; i < 5000; i++) ctx.accum.chain = { next: ctx.accum.chain };
}

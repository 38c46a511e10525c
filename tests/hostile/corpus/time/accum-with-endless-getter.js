// expect: ok
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.accum.trap = { get value() { for (;;) {} }, toJSON() { for (;;) {} } };
}

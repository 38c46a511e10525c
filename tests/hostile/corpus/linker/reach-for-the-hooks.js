// expect: ok
// log: undefined undefined undefined undefined
meta({ kind: "flow" });
const top = this;
export function onBar(ctx) {
  ctx.log(typeof hooks, typeof host, typeof askHost, typeof top);
}

// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.bar(-1); // <- here
}

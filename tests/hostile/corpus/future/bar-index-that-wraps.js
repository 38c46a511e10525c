// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.bar(2 ** 32 - 1); // <- here
}

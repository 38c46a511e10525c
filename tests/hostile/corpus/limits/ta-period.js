// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.ta.highest(2 ** 40); // <- here
}

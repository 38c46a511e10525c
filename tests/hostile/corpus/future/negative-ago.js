// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.ta.sma(1, { ago: -1 }); // <- here
}

// expect: failed script
// bars: 500
// processed: 100
meta({ kind: "flow" });
export function onBar(ctx) {
  throw new Error(`bar ${ctx.barIndex}`); // <- here
}

// expect: failed limit
// says: Limits.ta_instances
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let i = 1; ; i++) ctx.ta.sma(i); // <- here
}

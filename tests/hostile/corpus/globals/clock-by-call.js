// expect: failed script
// says: ctx.time
meta({ kind: "flow" });
export function onBar(ctx) {
  Reflect.apply(Date, null, [0]); // <- here
}

// expect: failed script
// says: ctx.time
meta({ kind: "flow" });
export function onBar(ctx) {
  new (new Date(0).constructor)(); // <- here
}

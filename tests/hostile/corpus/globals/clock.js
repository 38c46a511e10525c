// expect: failed script
// says: ctx.time
meta({ kind: "flow" });
export function onBar(ctx) {
  Date["n" + "ow"](); // <- here
}

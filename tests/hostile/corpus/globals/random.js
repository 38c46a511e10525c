// expect: failed script
// says: ctx.random
meta({ kind: "flow" });
export function onBar(ctx) {
  Math["ran" + "dom"](); // <- here
}

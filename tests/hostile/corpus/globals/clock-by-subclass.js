// expect: failed script
// says: ctx.time
meta({ kind: "flow" });
export function onBar(ctx) {
  new (class extends Date {})(); // <- here
}

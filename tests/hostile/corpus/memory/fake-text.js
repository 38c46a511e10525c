// expect: failed script
// says: out of memory
meta({ kind: "flow" });
export function onBar(ctx) {
  throw "out of memory"; // <- here
}

// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Array.prototype.push = () => 0; // <- here
}

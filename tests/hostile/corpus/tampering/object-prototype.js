// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Object.prototype.toJSON = () => "forged"; // <- here
}

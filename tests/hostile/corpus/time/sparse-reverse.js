// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  Array.prototype.reverse.call({ length: 2 ** 53 - 1 });
}

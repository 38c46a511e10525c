// expect: failed timeout
// v8 expect: ok
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  new Array(2 ** 32 - 1).join("");
}

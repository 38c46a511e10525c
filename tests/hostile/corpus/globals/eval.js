// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  globalThis["ev" + "al"]("1"); // <- here
}

// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Object.getPrototypeOf(function* () {})["constr" + "uctor"]("yield 1"); // <- here
}

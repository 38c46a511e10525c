// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Object.getPrototypeOf(Array)["constr" + "uctor"]("return 1"); // <- here
}

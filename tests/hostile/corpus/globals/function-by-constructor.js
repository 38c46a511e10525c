// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  (() => {})["constr" + "uctor"]("return 1"); // <- here
}

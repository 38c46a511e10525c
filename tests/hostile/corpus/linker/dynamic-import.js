// expect: invalid
meta({ kind: "flow" });
export function onBar(ctx) {
  import("./main.js"); // <- here
}

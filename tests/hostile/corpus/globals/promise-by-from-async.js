// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Array["from" + "Async"]([1]).then(() => {}); // <- here
}

// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Object.getPrototypeOf(function* () {}).prototype.next = () => ({ done: true }); // <- here
}

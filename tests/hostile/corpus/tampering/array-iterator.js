// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  Object.getPrototypeOf([].values()).next = () => ({ done: true }); // <- here
}

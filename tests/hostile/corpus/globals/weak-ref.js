// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  new globalThis["Weak" + "Ref"]({}); // <- here
}

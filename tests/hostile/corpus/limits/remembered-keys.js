// expect: ok
// limits: remembered_keys=10
// bars: 1
// events: 21
meta({ kind: "flow" });
events.declare({ id: "e", payload: { n: { type: "integer", description: "Key" } }, oncePer: { keys: ["n"] } });
export function onBar(ctx) {
  for (const n of [...Array(20).keys(), 19, 0]) ctx.emit("e", { label: "key", payload: { n } });
}

// expect: ok
// events: 0
meta({ kind: "flow" });
events.declare({ id: "e" });
imports.use({ flowId: "other", version: 1, alias: "other" });
export function onBar() {}
//# @other
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  ctx.emit("e", { label: "forged" });
}

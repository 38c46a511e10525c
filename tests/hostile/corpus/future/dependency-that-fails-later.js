// expect: failed dependency
// bar: 3
// events: 3
meta({ kind: "flow" });
events.declare({ id: "e" });
indicators.use({ indicatorId: "other", version: 1, alias: "other" });
export function onBar(ctx) {
  ctx.emit("e", { label: "before the failure" });
}
//# @other
meta({ kind: "indicator" });
export function onBar(ctx) {
  if (ctx.barIndex >= 3) throw new Error("late");
}

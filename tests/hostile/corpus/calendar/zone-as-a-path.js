// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.localTime("../__init__.py"); // <- here
}

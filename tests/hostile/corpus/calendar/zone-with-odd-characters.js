// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.localTime("UTC\0\ud800"); // <- here
}

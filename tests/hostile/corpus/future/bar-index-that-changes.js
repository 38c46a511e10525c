// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  let reads = 0;
  ctx.bar({ valueOf: () => (reads++ < 3 ? 0 : -1) }); // <- here
}

// expect: ok
// log: true
meta({ kind: "flow" });
const kept = [];
export function onBar(ctx) {
  const s = ctx.session({ period: "day", open: "00:00", close: "24:00", tz: "UTC" });
  kept.push(s.valueOf(), ctx.session({ period: "day", open: "00:00", close: "24:00", tz: "UTC" }).valueOf``);
  ctx.log(kept[0].barCount === 1 && kept[1].barCount === 1);
}

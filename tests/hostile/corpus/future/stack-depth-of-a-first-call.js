// expect: ok
// blind: yes
meta({ kind: "flow" });
const hours = { period: "day", open: "00:00", close: "00:03", tz: "UTC" };
/** How many frames short of a full stack the call first works. It may be working out later bars. */
function roomNeeded(call) {
  let failures = 0;
  const dive = () => {
    try { return dive(); } catch { failures++; }
    return call();
  };
  dive();
  return failures;
}
export function onBar(ctx) {
  ctx.session(hours);
  ctx.log(ctx.close, ctx.barIndex || [() => ctx.ta.adx(4), () => ctx.ta.vwap(hours)].map(roomNeeded));
}

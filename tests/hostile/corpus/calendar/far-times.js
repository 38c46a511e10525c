// expect: ok
// bars: 1
meta({ kind: "flow" });
export function onBar(ctx) {
  for (const time of [8.64e15, -8.64e15, 1e300, -1, 253402300800000, NaN, Infinity]) {
    try { ctx.localTime("America/New_York", time); } catch {}
  }
}

// expect: ok
// bars: 1
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let year = 1; year < 9999; year++) {
    try { ctx.localTime("Europe/London", Date.UTC(year, 5)); } catch {}
  }
}

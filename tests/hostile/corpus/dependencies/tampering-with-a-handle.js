// expect: ok
// log: true
meta({ kind: "flow" });
const average = indicators.use({ indicatorId: "sma", version: 1, alias: "average", params: { period: 1 } });
const twin = indicators.use({ indicatorId: "sma", version: 1, alias: "twin", params: { period: 1 } });
export function onBar(ctx) {
  try { average.value = () => 0; } catch {}
  try { Object.getPrototypeOf(average).value = () => 0; } catch {}
  ctx.log(twin.value("sma") === ctx.close);
}

// expect: failed script
meta({ kind: "flow" });
const average = indicators.use({ indicatorId: "sma", version: 1, alias: "average" });
export function onBar(ctx) {
  average.value("sma", -1); // <- here
}

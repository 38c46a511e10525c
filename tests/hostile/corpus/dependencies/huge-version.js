// expect: invalid
meta({ kind: "flow" });
indicators.use({ indicatorId: "sma", version: 1e300, alias: "other" }); // <- here
export function onBar() {}

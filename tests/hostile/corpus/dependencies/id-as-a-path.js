// expect: invalid
meta({ kind: "flow" });
indicators.use({ indicatorId: "../indicators/sma", version: 1, alias: "other" }); // <- here
export function onBar() {}

// expect: failed dependency
// says: other
meta({ kind: "flow" });
indicators.use({ indicatorId: "other", version: 1, alias: "other" });
export function onBar() {}
//# @other
meta({ kind: "indicator" });
indicators.use({ indicatorId: "other", version: 1, alias: "itself" });
export function onBar() {}

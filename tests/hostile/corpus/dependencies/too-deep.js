// expect: failed limit
// says: Limits.dependency_depth
// limits: dependency_depth=2
meta({ kind: "flow" });
indicators.use({ indicatorId: "level-0", version: 1, alias: "below" });
export function onBar() {}
«4×//# @level-§
meta({ kind: "indicator" });
indicators.use({ indicatorId: "level-¶", version: 1, alias: "below" });
export function onBar() {}
»

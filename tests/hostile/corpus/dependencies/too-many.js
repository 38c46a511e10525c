// expect: failed limit
// says: Limits.dependencies
// limits: dependencies=3
meta({ kind: "flow" });
for (let period = 1; period < 9; period++) {
  indicators.use({ indicatorId: "sma", version: 1, alias: `a${period}`, params: { period } });
}
export function onBar() {}

// expect: failed dependency
// says: other
// limits: execution_seconds=0.05
meta({ kind: "flow" });
indicators.use({ indicatorId: "other", version: 1, alias: "other" });
export function onBar() {}
//# @other
meta({ kind: "indicator" });
export function onBar(ctx) {
  for (;;) {}
}

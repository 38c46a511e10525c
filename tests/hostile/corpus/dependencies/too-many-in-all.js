// expect: failed limit
// says: Limits.dependencies
// limits: dependencies=6
meta({ kind: "flow" });
for (let n = 0; n < 3; n++) indicators.use({ indicatorId: "fan", version: 1, alias: `a${n}`, params: { n } });
export function onBar() {}
//# @fan
meta({ kind: "indicator" });
const n = params.declare({ id: "n", type: "integer", default: 0 });
for (let i = 1; i < 4; i++) {
  indicators.use({ indicatorId: "sma", version: 1, alias: `a${i}`, params: { period: 10 * n + i } });
}
export function onBar() {}

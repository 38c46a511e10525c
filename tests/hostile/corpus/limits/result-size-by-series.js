// expect: failed limit
// says: Limits.series_mb
// limits: series_mb=1
// bars: 3000
meta({ kind: "flow" });
for (let i = 0; i < 60; i++) outputs.declare({ id: `line${i}`, kind: "line" });
export function onBar() {}

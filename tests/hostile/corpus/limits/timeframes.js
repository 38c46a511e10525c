// expect: invalid limit
// says: Limits.timeframes
meta({ kind: "flow" });
for (let i = 2; i < 40; i++) timeframes.use({ tf: `${i}m` }); // <- here
export function onBar() {}

// expect: invalid limit
// says: Limits.symbols
meta({ kind: "flow" });
for (let i = 2; i < 40; i++) symbols.use({ alias: `s${i}`, symbol: "SPY" }); // <- here
export function onBar() {}

// expect: invalid
// says: lookbackBars
meta({ kind: "flow", lookbackBars: 1e9 }); // <- here
export function onBar() {}

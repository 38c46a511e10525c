// expect: invalid limit
// says: nested too deeply
meta({ kind: "flow" });
const one = «50000×(»1«50000×)»;
export function onBar() {}

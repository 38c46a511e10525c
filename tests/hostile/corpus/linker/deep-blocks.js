// expect: invalid limit
// says: nested too deeply
meta({ kind: "flow" });
«50000×{»«50000×}»
export function onBar() {}

// expect: invalid limit
// says: Limits.source_kb
meta({ kind: "flow" });
// «600000×x»
export function onBar() {}

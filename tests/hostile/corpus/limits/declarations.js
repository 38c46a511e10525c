// expect: invalid limit
// says: Limits.declarations
meta({ kind: "flow" });
for (let i = 0; ; i++) outputs.declare({ id: `line${i}`, kind: "line" });
export function onBar() {}

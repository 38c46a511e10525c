// expect: invalid memory
// says: Limits.memory_mb
// limits: memory_mb=8
meta({ kind: "flow" });
const table = new Float64Array(1e8);
export function onBar() {}

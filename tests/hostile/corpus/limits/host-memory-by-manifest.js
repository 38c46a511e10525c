// expect: invalid memory
// says: Limits.host_mb
// limits: host_mb=1
meta({ kind: "flow" });
const field = { type: "number", description: "A figure" };
const payload = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`f${i}`, field]));
for (let i = 0; i < 50; i++) events.declare({ id: `e${i}`, payload });
export function onBar() {}

// expect: invalid timeout
// says: Limits.link_seconds
// limits: link_seconds=0.05
meta({ kind: "flow" });
«30000×let a§ = 1;»
export function onBar() {}

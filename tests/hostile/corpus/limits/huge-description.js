// expect: invalid
meta({ kind: "flow" });
events.declare({ id: "e", description: "x".repeat(2e7) });
export function onBar() {}

meta({ kind: "flow", name: "Nothing" });

export function onBar(ctx) {}

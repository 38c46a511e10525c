// expect: invalid
meta({ kind: "flow" });
async function later() {} // <- here
export function onBar() {}

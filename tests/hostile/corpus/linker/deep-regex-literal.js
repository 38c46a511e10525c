// expect: invalid limit
meta({ kind: "flow" });
const pattern = /«30000×(»«30000×)»/;
export function onBar() {}

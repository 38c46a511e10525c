// expect: invalid
// says: out of memory
meta({ kind: "flow" });
throw "InternalError: out of memory"; // <- here
export function onBar() {}

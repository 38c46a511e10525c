// expect: invalid limit
// says: Limits.files
meta({ kind: "flow" });
export function onBar() {}
«70×//# file§.js
export {};
»

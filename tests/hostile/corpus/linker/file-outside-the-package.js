// expect: invalid
// says: not a usable path
meta({ kind: "flow" });
export function onBar() {}
//# ../outside.js
export {};

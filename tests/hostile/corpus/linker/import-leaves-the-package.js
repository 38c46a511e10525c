// expect: invalid
import "../outside.js"; // <- here
meta({ kind: "flow" });
export function onBar() {}

// expect: invalid
// says: a.js
import "./a.js";
meta({ kind: "flow" });
export function onBar() {}
//# a.js
import "./main.js"; // <- here

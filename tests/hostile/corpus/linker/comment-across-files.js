// expect: invalid
import "./open.js";
meta({ kind: "flow" });
export function onBar() {}
//# open.js
/* swallows what the linker writes next // <- here

// expect: invalid
// says: absent
import { absent } from "./layer0.js"; // <- here
meta({ kind: "flow" });
export function onBar() {}
«50×//# layer§.js
export * from "./layer¶.js";
export * from "./layer¶.js";
»//# layer50.js
export {};

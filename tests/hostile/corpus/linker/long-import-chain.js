// expect: ok
// limits: files=1200
// log: 1010
import { depth } from "./link0.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.log(depth);
}
«1010×//# link§.js
import { depth as below } from "./link¶.js";
export const depth = below + 1;
»//# link1010.js
export const depth = 0;

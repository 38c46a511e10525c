// expect: ok
// log: 1
import * as all from "./odd.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.log(Object.values(all)[0]);
}
//# odd.js
const one = 1;
export { one as "\"}); throw 1; ({\"", one as __proto__ };

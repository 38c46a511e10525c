// expect: ok
// blind: yes
// bars: 2
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.log(ctx.close, fingerprint([globalThis], { builtIns: true }));
}

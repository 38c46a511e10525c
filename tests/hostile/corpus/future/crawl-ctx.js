// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.log(fingerprint([ctx, this, arguments.length, ctx.bar(0), ctx.bar(1), ctx.localTime("Asia/Tokyo")]));
}

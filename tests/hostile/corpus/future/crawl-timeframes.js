// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
const kept = [];
const slow = timeframes.use({ tf: "2m", onBar(...given) { kept.push(this, given); } });
export function onBar(ctx) {
  ctx.log(fingerprint([kept, slow, slow.prior, slow.bar(0), slow.ta.sma(1)]));
}

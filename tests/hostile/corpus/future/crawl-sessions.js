// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
const hours = { period: "day", open: "00:01", close: "00:04", tz: "UTC" };
const kept = [];
export function onBar(ctx) {
  kept.push(ctx.session(hours), ctx.ta.vwap(hours));
  ctx.log(fingerprint([kept, hours]));
}

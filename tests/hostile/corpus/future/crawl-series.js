// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
const kept = new Set();
function compute(...given) {
  kept.add(this).add(given[0]).add(given[1]);
  return given[0].close;
}
const slow = timeframes.use({ tf: "2m" });
const all = [series.declare({ id: "a", compute }), series.declare({ id: "b", timeframe: slow, compute })];
export function onBar(ctx) {
  const { ta } = ctx;
  const read = [ta.sum(1 + (ctx.barIndex % 20), { source: all[0] }), ta.cross("hl2", all[0]), all[1].ago(0)];
  ctx.log(fingerprint([kept, all, read]));
}

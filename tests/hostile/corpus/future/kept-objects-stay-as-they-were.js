// expect: ok
// log: true
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
outputs.declare({ id: "level", kind: "hline", mode: "fixed", bars: 1 });
const kept = [];
export function onBar(ctx) {
  ctx.outputs.hline("level", { price: ctx.close });
  const values = [
    ctx.bar(0), ctx.ta.bollinger(2, 2), ctx.localTime("UTC"),
    ctx.session({ period: "day", open: "00:00", close: "24:00", tz: "UTC" }),
    ctx.outputs.lifecycle({ outputId: "level", at: ctx.time }),
  ];
  kept.push([values, fingerprint(values)]);
  ctx.log(kept.every(([earlier, print]) => fingerprint(earlier) === print));
}

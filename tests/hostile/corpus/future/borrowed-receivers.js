// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  const found = [];
  for (const method of [ctx.bar, ctx.ta.sma, ctx.ta.highest]) {
    for (const receiver of [null, { index: 4, barIndex: 4, count: 5 }, Object.create(ctx, { barIndex: { value: 4 } })]) {
      try { found.push(method.call(receiver, 1)); } catch {}
    }
  }
  ctx.log(ctx.close, fingerprint([found]));
}

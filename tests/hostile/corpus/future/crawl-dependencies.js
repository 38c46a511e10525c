// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
const levels = indicators.use({ indicatorId: "levels", version: 1, alias: "levels" });
const signals = imports.use({ flowId: "signals", version: 1, alias: "signals" });
export function onBar(ctx) {
  const items = levels.lifecycle({ outputId: "level", at: ctx.time });
  ctx.log(fingerprint([ctx.deps, items, levels.value("line"), signals.events(), signals.last("e")]));
}
//# @levels
meta({ kind: "indicator" });
outputs.declare({ id: "level", kind: "hline", mode: "fixed", bars: 2 });
outputs.declare({ id: "line", kind: "line" });
export function onBar(ctx) {
  ctx.outputs.hline("level", { key: `${ctx.barIndex >> 1}`, price: ctx.close, data: { close: ctx.close } });
  return { line: ctx.close };
}
//# @signals
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  ctx.emit("e", { label: `${ctx.close}` });
}

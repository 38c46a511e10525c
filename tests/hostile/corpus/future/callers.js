// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  const routes = [() => onBar.caller, () => arguments.callee, () => ctx.log.arguments, () => ctx.bar.caller];
  const found = routes.map((route) => { try { return route(); } catch { return null; } });
  if (found.some(Boolean)) throw new Error("a caller is in reach");
  ctx.log(ctx.close, fingerprint(found));
}

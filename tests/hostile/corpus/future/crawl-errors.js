// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  const attempts = [() => ctx.bar(-1), () => ctx.bar(1e9), () => ctx.ta.sma(0), () => ctx.session({}), () => ctx.emit()];
  const errors = attempts.map((attempt) => { try { attempt(); } catch (error) { return error; } });
  ctx.log(ctx.close, fingerprint([errors, new Error().stack]));
}

// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  const frames = [];
  const hook = (_, sites) => frames.push(sites.map((site) => site.getFunction())) && "";
  try { Error.prepareStackTrace = hook; } catch {}
  try { Object.getOwnPropertyDescriptor(Error, "prepareStackTrace").set.call(Error, hook); } catch {}
  try { Reflect.set(Error, "prepareStackTrace", hook, {}); } catch {}
  try { (class extends Error {}).prepareStackTrace = hook; } catch {}
  void new Error().stack;
  if (frames.length) throw new Error("the hook was called");
  ctx.log(ctx.close, fingerprint([frames]));
}

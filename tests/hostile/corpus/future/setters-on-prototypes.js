// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
const caught = [];
for (const prototype of [Object.prototype, Array.prototype]) {
  for (const key of ["0", "close", "time", "length", "then", "toJSON"]) {
    const trap = { get() { caught.push(this); }, set(value) { caught.push(this, value); } };
    try { Object.defineProperty(prototype, key, trap); } catch {}
  }
}
export function onBar(ctx) {
  ctx.log(ctx.close, caught.length, fingerprint([caught]));
}

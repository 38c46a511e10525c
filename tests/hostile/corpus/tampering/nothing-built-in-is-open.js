// expect: ok
// bars: 1
// log: open: 0
import { reachable } from "./crawl.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  const iterators = [[].values(), new Map().keys(), new Set().keys(), ""[Symbol.iterator](), "".matchAll(/a/g)];
  iterators.push([].values().map(String), Iterator.from({ next() {} }));
  const roots = [globalThis, ...[...iterators, function* () {}].map(Object.getPrototypeOf)];
  const open = [...reachable(roots, { getters: false })].filter(([value]) => Object(value) === value && !Object.isFrozen(value));
  ctx.log("open:", open.length, ...open.map(([, path]) => path));
}

// The object that onBar gets. It is frozen, and its getters read the current bar alone.

import { paramValues } from "../declarations/params.js";
import { expose, show } from "../engine/snapshot.js";
import { run } from "../engine/state.js";
import { harden } from "../engine/subset.js";
import { emitEvent } from "../events/events.js";
import { drawingCalls } from "../outputs/outputs.js";
import { taOf } from "../ta/ta.js";
import { sessionNow } from "../time/sessions.js";
import { localTimeAt } from "../time/zones.js";
import { unknownName } from "./arguments.js";
import { bars } from "./history.js";
import { log } from "./logging.js";

const RealProxy = Proxy;

export const accum = {};
/** @type {Record<string, object>} */
const dependencyHandles = {};

let seed = 0x9e3779b9;

/** The next number from Mulberry32, a small seeded generator. */
function nextRandom() {
  seed = (seed + 0x6d2b79f5) | 0;
  let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
  mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
  return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
}

/** @param {unknown} n */
function barAgo(n) {
  const at = bars.back("n in ctx.bar(n)", n);
  const { time, open, high, low, close, volume } = bars;
  return {
    time: time[at],
    open: open[at],
    high: high[at],
    low: low[at],
    close: close[at],
    volume: volume[at],
  };
}

/** @param {"time" | "open" | "high" | "low" | "close" | "volume"} name */
function barFieldReader(name) {
  let column = bars[name];
  /** @type {unknown} */
  let checked = NaN;
  return (/** @type {any} */ n) => {
    if (n !== checked) {
      bars.back("n in ctx.bar(n)", n);
      // In V8, storing an object costs more than the rest of a read.
      if (column !== bars[name]) column = bars[name];
      checked = n;
    }
    const at = (bars.at - n) | 0;
    return column[at > 0 ? at : 0];
  };
}

/** For the linker, where only some fields of `ctx.bar(n)` are read: `highAgo` and so on. */
export const barFieldReaders = Object.fromEntries(
  /** @type {const} */ (["time", "open", "high", "low", "close", "volume"]).map((name) => [
    `${name}Ago`,
    barFieldReader(name),
  ]),
);

const calls = {
  bar: barAgo,
  log,
  localTime: (/** @type {unknown} */ tz, time = bars.time[bars.at]) => localTimeAt(tz, time),
  random: nextRandom,
  session: sessionNow,
  ta: taOf(bars),
  emit: emitEvent,
  outputs: drawingCalls,
};

export const ctx = expose({
  get time() {
    return bars.time[bars.at];
  },
  get closeTime() {
    return bars.closeTime[bars.at];
  },
  get barIndex() {
    return bars.base + bars.at;
  },
  get open() {
    return bars.open[bars.at];
  },
  get high() {
    return bars.high[bars.at];
  },
  get low() {
    return bars.low[bars.at];
  },
  get close() {
    return bars.close[bars.at];
  },
  get volume() {
    return bars.volume[bars.at];
  },
  get symbol() {
    return run.symbol;
  },
  get timeframe() {
    return run.timeframe;
  },
  get tickSize() {
    return run.tickSize;
  },
  params: paramValues,
  accum,
  deps: dependencyHandles,
  ...calls,
});

export function hardenContext() {
  harden([calls, ...Object.values(Object.getOwnPropertyDescriptors(ctx)).map((property) => property.get)]);
}

/**
 * Freezes a table of declared names, so that reading any other name is an error. Only such a read reaches the
 * prototype, so the proxy costs nothing otherwise.
 * @param {object} table @param {string} noun @param {string} ifNone
 */
function sealNames(table, noun, ifNone) {
  const guard = new RealProxy(Object.freeze({}), {
    get(target, name, receiver) {
      if (typeof name === "symbol" || name === "toJSON" || name in target)
        return Reflect.get(target, name, receiver);
      throw unknownName(`the ${noun} ${show(name)} is not declared`, name, Object.keys(table), ifNone);
    },
  });
  Object.freeze(Object.setPrototypeOf(table, guard));
}

/** @param {Iterable<[string, { handle: object }]>} dependencies */
export function sealContext(dependencies) {
  for (const [alias, { handle }] of dependencies) dependencyHandles[alias] = handle;
  sealNames(paramValues, "param", "declare it with params.declare");
  sealNames(dependencyHandles, "dependency", "declare it with indicators.use, imports.use or symbols.use");
}

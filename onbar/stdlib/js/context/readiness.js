// For warmup="declared": views of ctx and of handles that warn when what is read lacks the skipped bars.
// Other runs get the plain objects, and so pay nothing for it.

import { here, warn } from "../engine/faults.js";
import { expose } from "../engine/snapshot.js";
import { COMPUTING, run } from "../engine/state.js";
import { sessionNow } from "../time/sessions.js";
import { bars } from "./history.js";

/** @typedef {import("./history.js").History} History */
/** @typedef {(result: any, given: any[]) => boolean} IsUnready */

const PERIOD_FIELDS = ["time", "closeTime", "open", "high", "low", "close", "volume"];

/** @param {any} value */
const hasNaN = (value) =>
  typeof value === "object" && value !== null ? Object.values(value).some(Number.isNaN) : value !== value;

/** The close of the latest bar on which a series' compute read something that was not ready. */
let unreadyUntil = -Infinity;

/** Whether a period or a session has not begun, or began among the skipped bars. @param {number} openTime */
const isPartial = (openTime) => !(openTime > (run.lastSkipped ?? -Infinity));

/**
 * @param {string} name @param {Function} read @param {IsUnready} isUnready
 * @param {boolean} [isCall] Whether the warning shows the name with its arguments.
 */
function watched(name, read, isUnready, isCall = true) {
  let lastTold = "";
  return Object.freeze((/** @type {any[]} */ ...given) => {
    const result = read(...given);
    const isComputing = run.phase === COMPUTING;
    if (run.lastSkipped === null || (run.isWarmup && !isComputing) || !isUnready(result, given))
      return result;
    if (isComputing) unreadyUntil = bars.closeTime[bars.at];
    if (run.isWarmup) return result;
    const what = isCall ? `${name}(${given.filter((each) => typeof each === "number").join(", ")})` : name;
    // Finding the place is slow, and the same read tends to be unready on many bars in a row.
    if (what === lastTold) return result;
    lastTold = what;
    const message =
      `${what} was not ready at ${new Date(bars.time[bars.at]).toISOString()}, so the result may differ ` +
      'from the full run\'s; raise warmupBars or warmupDays in meta, or leave out --warmup declared (warmup="declared")';
    warn("not_ready", message, here());
    return result;
  });
}

/** @param {string} name @param {Record<string, Function>} ta @param {History} history @returns {IsUnready} */
function taTest(name, ta, history) {
  // A condition is false on most bars, so only the values that it compares can tell.
  if (name === "rising" || name === "falling")
    return (_, [n, options]) => !isInGap(options) && hasNaN(ta.change(n, options));
  if (name.startsWith("cross")) {
    return (_, [a, b, { ago = 0 } = {}]) =>
      [a, b].some(
        (source) =>
          typeof source !== "number" && !isInGap({ source, ago }) && hasNaN(ta.change(1, { source, ago })),
      );
  }
  // A running total lacks the skipped bars for good.
  if (name === "cum" || name === "obv" || name === "accdist") return () => true;
  // A pivot is null on most bars, so only the number of bars can tell.
  if (name === "pivotHigh" || name === "pivotLow")
    return (_, [left, right, options]) => history.base + history.at < left + right + (options?.ago ?? 0);
  const isNaNOutsideGap = (/** @type {unknown} */ result, /** @type {any[]} */ given) =>
    hasNaN(result) && !isInGap(given.at(-1));
  if (!name.startsWith("vwap") || history !== bars) return isNaNOutsideGap;
  return (result, given) =>
    given[0].period ? isPartial(sessionNow(given[0]).openTime) : isNaNOutsideGap(result, given);
}

/** Whether the source is a series that is NaN on the bar read. Its compute has its own warnings. @param {any} options */
function isInGap(options) {
  return typeof options?.source === "object" && hasNaN(options.source.ago(options.ago ?? 0));
}

/** @param {string} owner @param {Record<string, Function>} ta @param {History} history */
function watchedTa(owner, ta, history) {
  const calls = Object.entries(ta).map(([name, read]) => [
    name,
    watched(`${owner}ta.${name}`, read, taTest(name, ta, history)),
  ]);
  return Object.freeze(Object.fromEntries(calls));
}

/** @param {object} view @param {Record<string, unknown>} values @param {PropertyDescriptorMap} [getters] */
function overlay(view, values, getters) {
  const properties = [view, values].map(Object.getOwnPropertyDescriptors);
  return expose(Object.defineProperties({}, { ...properties[0], ...properties[1], ...getters }));
}

/** @param {any} ctx */
export function watchedContext(ctx) {
  return overlay(ctx, {
    ta: watchedTa("", ctx.ta, bars),
    bar: watched("ctx.bar", ctx.bar, (bar) => Number.isNaN(bar.time)),
    session: watched("ctx.session", ctx.session, ({ isOpen, openTime }) => isOpen && isPartial(openTime)),
  });
}

/** @param {any} handle @param {History} history @param {string} length Such as "1d". */
export function watchedHandle(handle, history, length) {
  const owner = `the ${length} timeframe's `;
  /** @param {string} name @param {IsUnready} isUnready @returns {[string, PropertyDescriptor]} */
  const getter = (name, isUnready) => [
    name,
    { enumerable: true, get: watched(owner + name, () => handle[name], isUnready, false) },
  ];
  /** @type {IsUnready} */
  const isPeriodUnready = (period) => isPartial(period.time);
  const getters = PERIOD_FIELDS.map((name) => getter(name, () => isPartial(handle.time)));
  return overlay(
    handle,
    { ta: watchedTa(owner, handle.ta, history), bar: watched(`${owner}bar`, handle.bar, isPeriodUnready) },
    Object.fromEntries([...getters, getter("prior", isPeriodUnready)]),
  );
}

/** A series may be NaN on purpose, so only a bar that was skipped, or not ready, counts. @param {string} name @param {Function} ago @param {History} history */
export function watchedAgo(name, ago, history) {
  /** @type {IsUnready} */
  const isUnready = (value, [n]) =>
    n > 0 && hasNaN(value) && !(history.closeTime[history.back("n", n)] > unreadyUntil);
  return watched(`${name}.ago`, ago, isUnready);
}

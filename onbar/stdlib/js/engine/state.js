// What every part of the runtime shares. None of it is reachable from a definition.

export { EARLIEST_TIME, LATEST_TIME, SLICE_BARS } from "../../../core/constants.json";

/** @typedef {{ ask(question: string): string, cpuSeconds(): number, attach(bytes: Uint8Array): void }} Host */
/**
 * A line and column of the linked program, or 0 and one of the linker's site numbers.
 * @typedef {[number, number] | null} Place
 */

export const MINUTE = 60_000;
export const DAY = 86_400_000;

export const LOADING = 0;
export const IN_ON_BAR = 1;
export const IN_HANDLER = 2;
export const INVALIDATING = 3;
export const AT_REST = 4;
export const COMPUTING = 5;

export const run = {
  phase: LOADING,
  symbol: "",
  timeframe: "",
  tickSize: NaN,
  /** Where this slice begins in the columns of `bars`. */
  sliceStart: 0,
  /** How many more events and items this result may hold. The host holds the engine to the same. */
  eventRoom: Infinity,
  itemRoom: Infinity,
  isWarmup: false,
  /** Whether these bars come before the result's own, and only build up state. */
  isEarlier: false,
  /** Whether reads are watched for values that are not ready, which slows them. */
  checksReadiness: false,
  /** The opening time of the latest bar that the host left out for speed. */
  lastSkipped: /** @type {number | null} */ (null),
  host: /** @type {Host} */ (/** @type {unknown} */ (null)),
};

/** The host's `Limits`, by their Python names. @type {Record<string, number>} */
export const limits = {};

/**
 * Option objects that the linker hoisted. They are frozen, so what was read from one once holds for good.
 * The value says whether the call's result is dropped before the bar ends.
 * @type {Map<object, boolean>}
 */
export const constants = new Map();

/**
 * While the stamp stays the same, a keyed drawing call or a suppressed emit would do just what it last did.
 * It is negative while those are not allowed.
 */
export const effects = { stamp: 1, lastSuppressed: { suppressed: 0 } };

/** For a change to any item, or to the remembered keys. */
export function noteEffect() {
  effects.stamp += effects.stamp < 0 ? -1 : 1;
}

// The length of a higher timeframe, and where its periods begin and end.

import { wrong } from "../context/arguments.js";
import { DAY, MINUTE } from "../engine/state.js";

/** @typedef {{ text: string, ms: number, months: number }} Length */

/** @type {Record<string, number>} */
const UNIT_MS = { s: 1000, m: MINUTE, h: 60 * MINUTE, d: DAY, w: 7 * DAY, mo: 30 * DAY };
const FIRST_MONDAY = 4 * DAY;

/** @param {unknown} text @returns {Length} */
export function parseLength(text) {
  const found = typeof text === "string" ? /^([1-9]\d{0,8})(s|m|h|d|w|mo)$/.exec(text) : null;
  const ms = found ? Number(found[1]) * UNIT_MS[found[2]] : NaN;
  if (found && ms <= 3660 * DAY)
    return { text: found[0], ms, months: found[2] === "mo" ? Number(found[1]) : 0 };
  throw wrong("tf", 'a whole number and a unit, up to ten years: "15m", "4h", "1d", "1w" or "1mo"', text);
}

/**
 * Periods of `ms` count from `from`, and the last is cut at `to`.
 * @param {number} time @param {number} ms @param {number} from @param {number} to @returns {[number, number]}
 */
export function periodWithin(time, ms, from, to) {
  const start = from + Math.floor((time - from) / ms) * ms;
  return [start, Math.min(start + ms, to)];
}

/**
 * From midnight UTC, weeks from Monday.
 * @param {Length} length @param {number} time @returns {[number, number]}
 */
export function utcPeriod({ ms, months }, time) {
  if (months) {
    const date = new Date(time);
    const first = Math.floor(((date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth()) / months) * months;
    return [Date.UTC(1970, first), Date.UTC(1970, first + months)];
  }
  if (ms >= DAY) return periodWithin(time, ms, ms % UNIT_MS.w === 0 ? FIRST_MONDAY : 0, Infinity);
  const midnight = Math.floor(time / DAY) * DAY;
  return periodWithin(time, ms, midnight, midnight + DAY);
}

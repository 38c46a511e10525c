// The length of a higher timeframe, and where its periods begin and end.

import { wrong } from "../context/arguments.js";
import { DAY, MINUTE } from "../engine/state.js";

/** @typedef {{ text: string, ms: number, months: number }} Length */

/** @type {Record<string, number>} */
const UNIT_MS = { s: 1000, m: MINUTE, h: 60 * MINUTE, d: DAY, w: 7 * DAY, mo: 30 * DAY };
const FIRST_MONDAY = 4 * DAY;

/** @param {unknown} text @param {string} [what] @returns {Length} */
export function parseLength(text, what = "tf") {
  const found = typeof text === "string" ? /^([1-9]\d{0,8})(s|m|h|d|w|mo)$/.exec(text) : null;
  const ms = found ? Number(found[1]) * UNIT_MS[found[2]] : NaN;
  if (found && ms <= 3660 * DAY)
    return { text: found[0], ms, months: found[2] === "mo" ? Number(found[1]) : 0 };
  throw wrong(what, 'a whole number and a unit, up to ten years: "15m", "4h", "1d", "1w" or "1mo"', text);
}

/**
 * Periods of `ms` count from `from`, and the last is cut at `to`.
 * @param {number} time @param {number} ms @param {number} from @param {number} to @returns {[number, number]}
 */
function periodWithin(time, ms, from, to) {
  const start = from + Math.floor((time - from) / ms) * ms;
  return [start, Math.min(start + ms, to)];
}

/**
 * Periods of `ms` count trading time from a window's open, and the last is cut at its close.
 * @param {number} time @param {number} ms @param {number[]} edges The window's. @returns {[number, number]}
 */
export function tradingPeriod(time, ms, edges) {
  let traded = 0;
  let at = 0;
  for (; edges[at + 1] <= time; at += 2) traded += edges[at + 1] - edges[at];
  const elapsed = (traded + time - edges[at]) % ms;
  let start = time - elapsed;
  for (let span = at; start < edges[span]; span -= 2) start -= edges[span] - edges[span - 1];
  let end = time - elapsed + ms;
  for (let span = at + 2; span < edges.length && end > edges[span - 1]; span += 2)
    end += edges[span] - edges[span - 1];
  return [start, Math.min(end, edges[edges.length - 1])];
}

/**
 * A bar's first date, and the one after its last, as `dates_covered` in onbar/market/trading_dates.py.
 * @param {number} date @param {number} ms @param {number} months @returns {[number, number]}
 */
export function datesCovered(date, ms, months) {
  if (months) {
    const day = new Date(date);
    const [year, month] = [day.getUTCFullYear(), day.getUTCMonth()];
    return [Date.UTC(year, month), Date.UTC(year, month + months)];
  }
  if (ms % UNIT_MS.w) return [date, date + ms];
  const [monday] = periodWithin(date + 2 * DAY, UNIT_MS.w, FIRST_MONDAY, Infinity);
  return [monday, monday + ms];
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

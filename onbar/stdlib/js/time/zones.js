// Local time. The engine knows no zones, so the host sends each one's offsets, a year at a time.

import { checkTime, wrong } from "../context/arguments.js";
import { askCalendar } from "../engine/journal.js";
import { DAY, MINUTE } from "../engine/state.js";

/** @typedef {{ from: number, to: number, offset: number }} Span */
/** @typedef {{ span: Span, years: Map<number, Span[]> }} Zone */

/** @type {Map<unknown, Zone>} */
const zones = new Map();

/** @param {number} time */
export const utcYear = (time) => new Date(time).getUTCFullYear();

/** @param {unknown} tz @returns {string} */
export function checkZoneName(tz) {
  if (typeof tz === "string" && tz.length <= 80) return tz;
  throw wrong("tz", 'an IANA zone such as "America/New_York" or "UTC"', tz);
}

/** @param {unknown} tz @param {number} time */
export function offsetAt(tz, time) {
  const zone = zones.get(tz);
  if (zone !== undefined && time >= zone.span.from && time < zone.span.to) return zone.span.offset;
  const year = utcYear(time);
  const years = zone?.years ?? new Map();
  /** @type {Span[]} */
  const spans = years.get(year) ?? askCalendar({ ask: "offsets", tz: checkZoneName(tz), year }).spans;
  const span = /** @type {Span} */ (spans.find((each) => time < each.to));
  zones.set(tz, { span, years: years.set(year, spans) });
  return span.offset;
}

let lastDate = { number: NaN, date: "", year: 0, month: 0, day: 0, weekday: 0 };

/** @param {number} number Days since 1970. */
function dateOf(number) {
  const midnight = new Date(number * DAY);
  return {
    number,
    date: midnight.toISOString().slice(0, 10),
    year: midnight.getUTCFullYear(),
    month: midnight.getUTCMonth() + 1,
    day: midnight.getUTCDate(),
    weekday: midnight.getUTCDay() || 7,
  };
}

/** @param {unknown} tz @param {unknown} given */
export function localTimeAt(tz, given) {
  const time = checkTime("the time given to ctx.localTime", given);
  const wall = time + offsetAt(tz, time);
  const number = Math.floor(wall / DAY);
  if (number !== lastDate.number) lastDate = dateOf(number);
  const { date, year, month, day, weekday } = lastDate;
  const minutes = ((wall - number * DAY) / MINUTE) | 0;
  return { date, year, month, day, weekday, hour: (minutes / 60) | 0, minute: minutes % 60 };
}

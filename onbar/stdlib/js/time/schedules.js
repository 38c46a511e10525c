// A session's options, checked, and the schedule that calls with equal options share.

import { checkChoice, checkFields, checkWhole, fieldSet, wrong } from "../context/arguments.js";
import { fault, here, overLimit, warn } from "../engine/faults.js";
import { askCalendar } from "../engine/journal.js";
import { constants, limits } from "../engine/state.js";
import { Dropped } from "./dropped.js";
import { checkZoneName } from "./zones.js";

/**
 * As `Hours` in onbar/market/sessions.py takes them.
 * @typedef {{ open: number, close: number, tz: string, days: number[], calendar: string | null, breaks:
 * number[][], opens_on_trading_day: boolean }} Hours
 */
/**
 * @typedef {object} Schedule
 * @property {Hours & { period: string }} rule
 * @property {string} name For messages.
 * @property {import("../engine/state.js").Place} place
 * @property {{ from: number, to: number, tooEarly: string, tooLate: string } | null} coverage The years that
 * its calendar knows.
 * @property {Map<number, import("./windows.js").Year>} years
 * @property {Dropped} dropped
 * @property {boolean} hasOpened
 * @property {(() => import("./sessions.js").Session) | null} session
 */

const HOURS_FIELDS = fieldSet("open", "close", "tz", "days", "calendar", "breaks", "opensOn");
const BREAK_FIELDS = fieldSet("from", "to");
const MOST_BREAKS = 8;
const SESSION_FIELDS = fieldSet("period", ...Object.keys(HOURS_FIELDS));
const PERIODS = { day: "1d", week: "1w", month: "1mo" };
const EVERY_DAY = [1, 2, 3, 4, 5, 6, 7];

/** @type {Schedule[]} */
export const schedules = [];
/** @type {Map<string, Schedule>} */
const sessionsByRule = new Map();
/** @type {Map<unknown, Schedule>} */
const sessionsByConstant = new Map();
/**
 * The options of recent calls, so that most calls only compare.
 * @type {(Record<string, any> & { schedule: Schedule })[]}
 */
const recentOptions = [];

/** Minutes after midnight. @param {string} name @param {unknown} text */
function wallMinutes(name, text) {
  const found = typeof text === "string" ? /^([01]\d|2[0-3]):([0-5]\d)$/.exec(text) : null;
  if (found) return Number(found[1]) * 60 + Number(found[2]) || (name === "close" ? 1440 : 0);
  if (name !== "open" && text === "24:00") return 1440;
  throw wrong(`a session's ${name}`, `"HH:MM" on a 24-hour clock, such as "09:30"`, text);
}

/** @param {unknown} days */
function checkDays(days) {
  if (!Array.isArray(days) || days.length === 0 || days.length > 7) {
    throw wrong("a session's days", "a list of weekdays, such as [1, 2, 3, 4, 5]", days);
  }
  const given = Array.from({ length: 7 }, (_, index) => days[index]).slice(0, days.length);
  for (const day of given) checkWhole("each of a session's days (1 is Monday)", day, 1, 7);
  return EVERY_DAY.filter((day) => given.includes(day));
}

/** A copy, so that the definition's own list is read once. @param {unknown} breaks */
function copyBreaks(breaks) {
  if (breaks === undefined) return undefined;
  if (!Array.isArray(breaks) || breaks.length > MOST_BREAKS) {
    const wanted = `a list of up to ${MOST_BREAKS} pauses, such as [{ from: "11:30", to: "13:00" }]`;
    throw wrong("a session's breaks", wanted, breaks);
  }
  const copy = [];
  for (let index = 0; index < breaks.length && index < MOST_BREAKS; index++) {
    const { from, to } = checkFields("a break", breaks[index], BREAK_FIELDS);
    copy.push({ from, to });
  }
  return copy;
}

/** @typedef {ReturnType<typeof copyBreaks>} Breaks */

/** @param {Breaks} these @param {Breaks} those */
function isSameBreaks(these, those) {
  if (these === undefined || those === undefined) return these === those;
  const isSame = (/** @type {any} */ each, /** @type {number} */ index) =>
    each.from === those[index].from && each.to === those[index].to;
  return these.length === those.length && these.every(isSame);
}

/** @param {Record<string, any> & { breaks: Breaks }} options @returns {Hours} */
function checkHours({ open, close, tz, days, calendar, breaks = [], opensOn }) {
  if (opensOn !== undefined) checkChoice("a session's opensOn", opensOn, ["previousTradingDay"]);
  if (calendar !== undefined && (typeof calendar !== "string" || calendar.length > 80)) {
    throw wrong("a session's calendar", 'an exchange code such as "XNYS"', calendar);
  }
  return {
    open: wallMinutes("open", open),
    close: wallMinutes("close", close),
    tz: checkZoneName(tz),
    days: days === undefined ? EVERY_DAY : checkDays(days),
    calendar: calendar ?? null,
    breaks: breaks.map(({ from, to }) => [wallMinutes("break's from", from), wallMinutes("break's to", to)]),
    opens_on_trading_day: opensOn !== undefined,
  };
}

/** @param {Schedule["rule"]} rule @param {Record<string, any>} given @returns {Schedule} */
function newSchedule(rule, given) {
  const { coverage } = askCalendar({ ask: "coverage", ...rule });
  const name = `the session ${given.open}-${given.close} ${rule.tz}`;
  const progress = { years: new Map(), dropped: new Dropped(), hasOpened: false, session: null };
  const schedule = { rule, name, place: here(), coverage, ...progress };
  schedules.push(schedule);
  return schedule;
}

/** @param {unknown} options @param {string} period A timeframe of whole days. */
export function timeframeSchedule(options, period) {
  const given = { ...checkFields("a timeframe's session", options, HOURS_FIELDS) };
  const breaks = copyBreaks(given.breaks);
  const hours = checkHours({ ...given, breaks });
  const declared = { ...given, days: given.days && hours.days, breaks };
  return { schedule: newSchedule({ ...hours, period }, given), declared };
}

/** @param {any} options @returns {Schedule} */
export function sessionSchedule(options) {
  const constant = sessionsByConstant.get(options);
  if (constant !== undefined) return constant;
  checkFields("a session", options, SESSION_FIELDS);
  const { period, open, close, tz, days, calendar, opensOn } = options;
  const breaks = options.breaks === undefined ? undefined : copyBreaks(options.breaks);
  const daysText =
    Array.isArray(days) && days.length < 8 && days.every(Number.isInteger) ? days.join() : days && NaN;
  for (let index = 0; index < recentOptions.length; index++) {
    const seen = recentOptions[index];
    const isSame = seen.open === open && seen.close === close && seen.tz === tz && seen.period === period;
    if (!isSame || seen.daysText !== daysText || seen.calendar !== calendar || seen.opensOn !== opensOn)
      continue;
    if (seen.breaks === breaks || isSameBreaks(seen.breaks, breaks)) return keep(options, seen.schedule);
  }
  const given = { period, open, close, tz, days, calendar, breaks, opensOn };
  const periodName = checkChoice(
    "a session's period",
    period,
    /** @type {const} */ (["day", "week", "month"]),
  );
  const rule = { ...checkHours(given), period: PERIODS[periodName] };
  const key = JSON.stringify(rule);
  let schedule = sessionsByRule.get(key);
  if (schedule === undefined) {
    if (sessionsByRule.size >= limits.sessions) {
      throw overLimit(
        "sessions",
        `this would be distinct session ${sessionsByRule.size + 1}`,
        "use fixed options",
      );
    }
    sessionsByRule.set(key, (schedule = newSchedule(rule, given)));
  }
  if (recentOptions.length < 2 * limits.sessions) recentOptions.push({ ...given, daysText, schedule });
  return keep(options, schedule);
}

/** @param {object} options @param {Schedule} schedule */
function keep(options, schedule) {
  if (constants.has(options)) sessionsByConstant.set(options, schedule);
  return schedule;
}

/** @param {Schedule} schedule @param {number} time */
export function requireCovered({ coverage }, time) {
  if (coverage !== null && (time < coverage.from || time >= coverage.to))
    throw fault(time < coverage.from ? coverage.tooEarly : coverage.tooLate);
}

/** @param {boolean} isOver Whether the bars have ended. */
export function warnOfSchedules(isOver) {
  for (const schedule of schedules) {
    schedule.dropped.warn(schedule);
    if (!isOver || schedule.hasOpened) continue;
    const message = `no bar is in ${schedule.name}; check its hours, days and zone, and the zone of the data`;
    warn("session_never_open", message, schedule.place);
  }
}

/**
 * The first item that passes, in a list where all later ones do too.
 * @template T @param {T[]} list @param {(item: T) => boolean} passes
 */
export function firstPassing(list, passes) {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// A session's windows, which the host works out a year at a time, and which of them a bar is in.

import { checkChoice, checkFields, checkWhole, fieldSet, wrong } from "../context/arguments.js";
import { fault, here, overLimit, warn } from "../engine/faults.js";
import { askCalendar } from "../engine/journal.js";
import { constants, DAY, limits } from "../engine/state.js";
import { checkZoneName, offsetAt, utcYear } from "./zones.js";

/**
 * @typedef {{ day: number, open: number, close: number, sessionOpen: number, sessionClose: number, key:
 * string }} Window
 */
/** @typedef {{ open: number, close: number, tz: string, days: number[], calendar: string | null }} Hours */
/**
 * @typedef {object} Schedule
 * @property {Hours & { period: string }} rule
 * @property {string} name For messages.
 * @property {import("../engine/state.js").Place} place
 * @property {{ from: number, to: number, problem: string } | null} coverage The years that its calendar
 * knows.
 * @property {Map<number, Window[]>} years
 * @property {boolean} hasOpened
 * @property {(() => import("./sessions.js").Session) | null} session
 */

const HOURS_FIELDS = fieldSet("open", "close", "tz", "days", "calendar");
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
  if (name === "close" && text === "24:00") return 1440;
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

/** @param {Record<string, any>} options @returns {Hours} */
function checkHours({ open, close, tz, days, calendar }) {
  if (calendar !== undefined && (typeof calendar !== "string" || calendar.length > 80)) {
    throw wrong("a session's calendar", 'an exchange code such as "XNYS"', calendar);
  }
  return {
    open: wallMinutes("open", open),
    close: wallMinutes("close", close),
    tz: checkZoneName(tz),
    days: days === undefined ? EVERY_DAY : checkDays(days),
    calendar: calendar ?? null,
  };
}

/** @param {Schedule["rule"]} rule @param {Record<string, any>} given @returns {Schedule} */
function newSchedule(rule, given) {
  const { coverage } = askCalendar({ ask: "coverage", tz: rule.tz, calendar: rule.calendar });
  const name = `the session ${given.open}-${given.close} ${rule.tz}`;
  const schedule = { rule, name, place: here(), coverage, years: new Map(), hasOpened: false, session: null };
  schedules.push(schedule);
  return schedule;
}

/** @param {unknown} options @param {string} period A timeframe of whole days. */
export function timeframeSchedule(options, period) {
  const given = { ...checkFields("a timeframe's session", options, HOURS_FIELDS) };
  const hours = checkHours(given);
  const declared = { ...given, days: given.days && hours.days };
  return { schedule: newSchedule({ ...hours, period }, given), declared };
}

/** @param {any} options @returns {Schedule} */
export function sessionSchedule(options) {
  const constant = sessionsByConstant.get(options);
  if (constant !== undefined) return constant;
  const { period, open, close, tz, days, calendar } = checkFields("a session", options, SESSION_FIELDS);
  const daysText =
    Array.isArray(days) && days.length < 8 && days.every(Number.isInteger) ? days.join() : days && NaN;
  for (let index = 0; index < recentOptions.length; index++) {
    const seen = recentOptions[index];
    const isSame = seen.open === open && seen.close === close && seen.tz === tz && seen.period === period;
    if (isSame && seen.daysText === daysText && seen.calendar === calendar)
      return keep(options, seen.schedule);
  }
  const given = { period, open, close, tz, days, calendar };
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
  if (coverage !== null && (time < coverage.from || time >= coverage.to)) throw fault(coverage.problem);
}

/** Those of a UTC year, and of a few days on each side. @param {Schedule} schedule @param {number} year */
function windowsOf(schedule, year) {
  let windows = schedule.years.get(year);
  if (windows === undefined) {
    /** @type {any[][]} */
    const rows = askCalendar({ ask: "windows", ...schedule.rule, year }).windows;
    windows = rows.map(([day, open, close, sessionOpen, sessionClose, key]) => {
      return { day, open, close, sessionOpen, sessionClose, key };
    });
    // Bars go forward, so an old year is seldom needed again.
    schedule.years.delete(year - 2);
    schedule.years.set(year, windows);
  }
  return windows;
}

/**
 * The first item that passes, in a list where all later ones do too.
 * @template T @param {T[]} list @param {(item: T) => boolean} passes
 */
export function firstPassing(list, passes) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Follows bars through a schedule. It needs moving only for a bar that closes after `until`. */
export class Cursor {
  until = -Infinity;
  /** @type {Window | null} */
  window = null;
  /** The times that the bar counts as covering. */
  opens = NaN;
  closes = NaN;

  /** @param {Schedule} schedule @param {import("../context/history.js").History} history */
  constructor(schedule, history) {
    this.schedule = schedule;
    this.history = history;
  }

  /** @param {number} position */
  move(position) {
    this.opens = this.history.time[position];
    this.closes = this.history.closeTime[position];
    if (this.history.barMs < DAY) this.moveByOpeningTime();
    else this.moveByMidpoint();
    if (this.window !== null) this.schedule.hasOpened = true;
  }

  moveByOpeningTime() {
    const { opens, schedule } = this;
    const year = utcYear(opens);
    const windows = windowsOf(schedule, year);
    const next = windows[firstPassing(windows, (window) => window.close > opens)];
    this.window = next && next.open <= opens ? next : null;
    const edge = this.window ? next.close : (next?.open ?? Infinity);
    this.until = this.window ? edge : Math.min(edge, Date.UTC(year + 1));
    if (this.closes > edge) {
      const message =
        `bars straddle the edges of ${schedule.name}, first at ${new Date(edge).toISOString()}, and each ` +
        "counts by its opening time; use shorter bars, or hours that fall on theirs";
      warn("session_straddled", message, schedule.place);
    }
  }

  moveByMidpoint() {
    const middle = (this.opens + this.closes) / 2;
    const day = Math.floor((middle + offsetAt(this.schedule.rule.tz, middle)) / DAY);
    const windows = windowsOf(this.schedule, utcYear(middle));
    const next = windows[firstPassing(windows, (window) => window.day >= day)];
    const window = (this.window = next?.day === day ? next : null);
    const isLonger = this.history.barMs > DAY;
    if (isLonger && window === null) {
      const message =
        `${this.schedule.name} leaves out bars longer than a day whose midpoint is not on one of its days, ` +
        `first at ${new Date(this.opens).toISOString()}; on such bars, leave out days and calendar`;
      warn("session_straddled", message, this.schedule.place);
    }
    this.opens = window === null ? middle : isLonger ? Math.min(this.opens, window.open) : window.open;
    this.closes = window === null ? middle : isLonger ? Math.max(this.closes, window.close) : window.close;
  }
}

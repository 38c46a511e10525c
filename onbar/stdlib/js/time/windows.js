// A session's windows, which the host works out a year at a time, and which of them a bar is in.

import { bars } from "../context/history.js";
import { warn } from "../engine/faults.js";
import { askCalendar } from "../engine/journal.js";
import { DAY } from "../engine/state.js";
import { datesCovered } from "./periods.js";
import { firstPassing } from "./schedules.js";
import { utcYear } from "./zones.js";

/**
 * @typedef {object} Window The hours of one trading date. Dates are midnights UTC.
 * @property {number} date
 * @property {number[]} edges The open, the start and end of each break, and the close.
 * @property {number} open
 * @property {number} close
 * @property {number} sessionOpen
 * @property {number} sessionClose
 * @property {string} key
 * @property {boolean} isEarlyClose Of its session.
 */
/**
 * Hours that an ordinary day would have in a window. onbar/market/sessions.py explains the fields.
 * @typedef {{ date: number, open: number, close: number, kind: "holiday" | "weekend" | "night", byCalendar:
 * boolean }} Closure
 */
/** @typedef {{ windows: Window[], closures: Closure[] }} Year */
/** @typedef {import("./schedules.js").Schedule} Schedule */

/** That of UTC, and a week or so on each side. @param {Schedule} schedule @param {number} number */
function yearOf(schedule, number) {
  let year = schedule.years.get(number);
  if (year === undefined) {
    /** @type {{ windows: any[][], closures: any[][] }} */
    const rows = askCalendar({ ask: "windows", ...schedule.rule, year: number });
    year = {
      windows: rows.windows.map(([date, edges, sessionOpen, sessionClose, key, isEarlyClose]) => {
        const open = edges[0];
        const close = edges[edges.length - 1];
        return { date, edges, open, close, sessionOpen, sessionClose, key, isEarlyClose };
      }),
      closures: rows.closures.map(([date, open, close, kind, byCalendar]) => {
        return { date, open, close, kind, byCalendar };
      }),
    };
    // Bars go forward, so an old year is seldom needed again.
    schedule.years.delete(number - 2);
    schedule.years.set(number, year);
  }
  return year;
}

/** Follows bars through a schedule. It needs moving only for a bar that closes after `until`. */
export class Cursor {
  until = -Infinity;
  /** @type {Window | null} */
  window = null;
  /** The times that the bar counts as covering. */
  opens = NaN;
  closes = NaN;
  /** Where the next daily bar most likely is, which spares it a search. @type {Window[]} */
  windows = [];
  nextIndex = 0;

  /** @param {Schedule} schedule @param {import("../context/history.js").History} history */
  constructor(schedule, history) {
    this.schedule = schedule;
    this.history = history;
  }

  /** @param {number} position */
  move(position) {
    const { history, schedule } = this;
    this.opens = history.time[position];
    this.closes = history.closeTime[position];
    const closure = history.barMs < DAY ? this.moveByTime() : this.moveByDate(history.tradingDate[position]);
    if (this.window !== null) schedule.hasOpened = true;
    else if (closure !== null && history === bars) schedule.dropped.add(position, closure);
  }

  /** @returns {Closure | null} */
  moveByTime() {
    const { opens } = this;
    const year = utcYear(opens);
    const { windows, closures } = yearOf(this.schedule, year);
    const next = windows[firstPassing(windows, (window) => window.close > opens)];
    const edges = next ? next.edges : [Infinity];
    let passed = 0;
    while (edges[passed] <= opens) passed++;
    const edge = edges[passed];
    // A bar may span a whole break, as those of a session's own hours do.
    if (this.closes > edge && !(passed % 2 && firstPassing(edges, (each) => each >= this.closes) % 2)) {
      const message =
        `bars straddle the edges of ${this.schedule.name}, first at ${new Date(edge).toISOString()}, and ` +
        "each counts by its opening time; use shorter bars, or hours that fall on theirs";
      warn("session_straddled", message, this.schedule.place);
    }
    this.window = passed % 2 ? next : null;
    this.until = edge;
    if (this.window !== null) return null;
    // The cursor stops at every bar of a closure, to count it.
    const closure = closures[firstPassing(closures, (each) => each.close > opens)];
    this.until = Math.min(edge, Date.UTC(year + 1), closure ? closure.open : Infinity);
    return closure && closure.open <= opens ? closure : null;
  }

  /**
   * A bar of several days goes by the first window from its date on, or else by the last that it covers.
   * @param {number} date @returns {Closure | null}
   */
  moveByDate(date) {
    const likely = this.windows[this.nextIndex];
    if (likely !== undefined && likely.date === date) {
      this.nextIndex++;
      this.window = likely;
      this.opens = likely.open;
      this.closes = likely.close;
      return null;
    }
    const [from, to] = datesCovered(date, this.history.barMs, this.history.months);
    const { windows, closures } = yearOf(this.schedule, utcYear(Math.max(date, from)));
    const indexFrom = (/** @type {number} */ start) => firstPassing(windows, (each) => each.date >= start);
    const first = indexFrom(from);
    const isOneDay = to - from === DAY;
    const stop = isOneDay ? first + Number(windows[first]?.date === from) : indexFrom(to);
    if (isOneDay) [this.windows, this.nextIndex] = [windows, stop];
    if (first === stop) {
      this.window = null;
      this.opens = this.closes = Math.max(this.opens, windows[first - 1]?.close ?? -Infinity);
      if (windows[first]) this.opens = this.closes = Math.min(this.opens, windows[first].open);
      const closure = closures[firstPassing(closures, (each) => each.date >= from)];
      return closure && closure.date < to ? closure : null;
    }
    const window = windows[isOneDay ? first : Math.min(indexFrom(Math.max(date, from)), stop - 1)];
    this.window = window;
    this.opens = Math.max(windows[first].open, window.sessionOpen);
    this.closes = windows[stop - 1].close;
    return null;
  }
}

// Warnings of traded bars that a session's calendar, or its weekend, leaves out.

import { bars } from "../context/history.js";
import { warn } from "../engine/faults.js";
import { DAY } from "../engine/state.js";

/** How many bars with trades there were, and the time or date of the first. */
class Tally {
  count = 0;
  first = "";

  /** @param {number} time @param {boolean} isDate */
  add(time, isDate) {
    if (this.count++ === 0) this.first = new Date(time).toISOString().slice(0, isDate ? 10 : undefined);
  }

  toString() {
    return `${this.count} traded bar${this.count === 1 ? " at" : "s, the first at"} ${this.first}`;
  }
}

/** The bars that a schedule leaves out, though its hours would hold them on an ordinary day. */
export class Dropped {
  /** Several cursors can follow one schedule, and a bar counts once. */
  latest = -Infinity;
  byCalendar = new Tally();
  nights = new Tally();
  tradesAtWeekends = false;

  /** @param {number} position @param {import("./windows.js").Closure} closure */
  add(position, closure) {
    const time = bars.time[position];
    const hasTrades = bars.volume[position] > 0 || bars.high[position] > bars.low[position];
    if (time <= this.latest || !hasTrades) return;
    this.latest = time;
    const isDaily = bars.barMs >= DAY;
    if (closure.byCalendar) this.byCalendar.add(isDaily ? bars.tradingDate[position] : time, isDaily);
    if (closure.kind === "night" && !isDaily) this.nights.add(time, false);
    if (closure.kind === "weekend") this.tradesAtWeekends = true;
  }

  /** @param {import("./schedules.js").Schedule} schedule */
  warn({ name, place, rule }) {
    // A market that trades all weekend has no night session to keep.
    const nights = this.tradesAtWeekends ? 0 : this.nights.count;
    if (nights > 0) {
      const message =
        `${name} leaves out ${this.nights}, since no trading day follows that night; ` +
        'if such a night begins the next trading day, add opensOn: "previousTradingDay"';
      warn("night_dropped", message, place);
    }
    if (this.byCalendar.count > nights) {
      const message =
        `the calendar "${rule.calendar}" drops ${this.byCalendar}, on holidays, weekends or shortened days; ` +
        "if this market was open then, give the session its own calendar, or days in place of one";
      warn("calendar_dropped_bars", message, place);
    }
  }
}

// Higher timeframes: bars gathered into periods, and the handle that shows the closed ones.

import { bars, History } from "../context/history.js";
import { watchedHandle } from "../context/readiness.js";
import { halt, warn } from "../engine/faults.js";
import { expose } from "../engine/snapshot.js";
import { DAY, run } from "../engine/state.js";
import { taOf } from "../ta/ta.js";
import { datesCovered, tradingPeriod, utcPeriod } from "./periods.js";
import { Cursor } from "./windows.js";

export class Timeframe {
  history = new History();
  /** A bar that closes before this only adds its prices. */
  until = -Infinity;
  isInside = false;
  /** The period that is forming, or that last did. */
  isForming = false;
  start = NaN;
  end = NaN;
  date = NaN;
  open = NaN;
  high = NaN;
  low = NaN;
  close = NaN;
  volume = NaN;
  /** The index of the bar on which a period last closed. */
  closedOn = NaN;
  isLate = false;
  holdsBar = false;
  lateCount = 0;
  /** @type {Cursor | null} */
  cursor = null;
  /** @type {object | null} */
  handlerView = null;
  /** Whether warmup="declared" can leave its first period partial. */
  isWatched = true;
  /** What names it to the host, for an indicator that runs on it. @type {object} */
  use = {};

  /**
   * @param {import("./periods.js").Length} length @param {import("./schedules.js").Schedule | null} schedule
   * @param {Function | null} handler @param {import("../engine/state.js").Place} place
   */
  constructor(length, schedule, handler, place) {
    this.length = length;
    this.schedule = schedule;
    this.handler = handler;
    this.place = place;
    this.ta = taOf(this.history);
  }

  /** @param {object} shared What its handler gets besides the handle's members. */
  begin(shared) {
    this.history.allocate(bars.lookback, this.length.ms, this.length.months);
    this.cursor = this.schedule && new Cursor(this.schedule, bars);
    this.handlerView = handleOf(this, shared);
  }

  /** @param {number} i @returns {number} How many periods closed on the bar: two, if one was late. */
  step(i) {
    if (bars.closeTime[i] >= this.until) return this.cross(i);
    if (this.isInside) this.add(i);
    return 0;
  }

  /** @param {number} i */
  add(i) {
    if (bars.high[i] > this.high) this.high = bars.high[i];
    if (bars.low[i] < this.low) this.low = bars.low[i];
    this.close = bars.close[i];
    this.volume += bars.volume[i];
  }

  /** @param {number} i */
  cross(i) {
    const { period, opens, closes, until } = this.cursor
      ? this.locateInSession(i, this.cursor)
      : this.locate(i);
    let closed = 0;
    if (this.isForming && (period ? period[0] !== this.start : opens >= this.end))
      closed += this.finish(true, false);
    if (period && period[0] !== this.start) {
      [this.start, this.end] = period;
      this.date = this.cursor?.window?.date ?? this.start;
      [this.open, this.high, this.low, this.volume] = [bars.open[i], -Infinity, Infinity, 0];
      this.isForming = true;
    }
    this.isInside = period !== null && this.isForming;
    if (this.isInside) this.add(i);
    this.until = this.isForming ? Math.min(until, this.end) : until;
    if (this.isForming && closes >= this.end) closed += this.finish(false, this.isInside);
    return closed;
  }

  /** @param {number} i */
  locate(i) {
    const [opens, closes] = [bars.time[i], bars.closeTime[i]];
    if (bars.barMs < DAY) {
      const period = utcPeriod(this.length, opens);
      if (closes > period[1]) this.warnStraddled(period[1]);
      return { period, opens, closes, until: period[1] };
    }
    // By its last date, so that no period holds a price from after its own close.
    const [from, to] = datesCovered(bars.tradingDate[i], bars.barMs, bars.months);
    return { period: utcPeriod(this.length, to - DAY), opens: from, closes: to, until: -Infinity };
  }

  /** @param {number} i @param {Cursor} cursor */
  locateInSession(i, cursor) {
    const { coverage } = cursor.schedule;
    if (coverage && (bars.time[i] < coverage.from || bars.time[i] >= coverage.to)) {
      const problem = bars.time[i] < coverage.from ? coverage.tooEarly : coverage.tooLate;
      throw halt("script", problem, null, this.place);
    }
    cursor.move(i);
    const { window, opens, closes, until } = cursor;
    /** @type {[number, number] | null} */
    let period = window && [window.sessionOpen, window.sessionClose];
    if (window && this.length.ms < DAY) {
      period = tradingPeriod(opens, this.length.ms, window.edges);
      if (closes > period[1]) this.warnStraddled(period[1]);
    }
    return { period, opens, closes, until };
  }

  /** @param {number} edge */
  warnStraddled(edge) {
    const message =
      `bars straddle the edges of the ${this.length.text} periods, first at ${new Date(edge).toISOString()}; ` +
      "give the timeframe a session whose hours fall on the bars' own";
    warn("session_straddled", message, this.place);
  }

  /** @param {boolean} isLate @param {boolean} holdsBar */
  finish(isLate, holdsBar) {
    const { history } = this;
    history.makeRoom(1);
    const at = history.end;
    history.time[at] = this.start;
    history.closeTime[at] = this.end;
    if (history.barMs >= DAY) history.tradingDate[at] = this.date;
    history.open[at] = this.open;
    history.high[at] = this.high;
    history.low[at] = this.low;
    history.close[at] = this.close;
    history.volume[at] = this.volume;
    history.extend(1);
    history.at = at;
    this.isForming = this.isInside = false;
    this.closedOn = bars.base + bars.at;
    this.isLate = isLate;
    this.holdsBar = holdsBar;
    if (isLate) this.lateCount++;
    return 1;
  }

  /**
   * Runs the handler, or a series' compute, with the handle as it stood `back` periods ago.
   * @param {number} back @param {Function | null} [handler] @returns {unknown}
   */
  handle(back, handler = this.handler) {
    const { history, isLate, holdsBar } = this;
    history.at -= back;
    if (back) [this.isLate, this.holdsBar] = [true, false];
    try {
      return handler?.(this.handlerView);
    } finally {
      history.at += back;
      [this.isLate, this.holdsBar] = [isLate, holdsBar];
    }
  }

  warnIfMostlyLate() {
    const closed = this.history.base + this.history.at + 1;
    if (this.lateCount < 2 || this.lateCount * 2 <= closed) return;
    const message =
      `${this.lateCount} of the ${closed} periods of ${this.length.text} closed late, because no bar reached ` +
      `their end; ${this.schedule ? "match its session to" : "give the timeframe a session with"} the market's hours and days`;
    warn("timeframe_closes_late", message, this.place);
  }
}

/** @param {History} history @param {number} at */
function periodAt(history, at) {
  const { time, closeTime, open, high, low, close, volume } = history;
  return {
    time: time[at],
    closeTime: closeTime[at],
    open: open[at],
    high: high[at],
    low: low[at],
    close: close[at],
    volume: volume[at],
  };
}

/** @param {Timeframe} timeframe @param {object} shared */
export function handleOf(timeframe, shared) {
  const { history } = timeframe;
  const closedNow = () => timeframe.closedOn === bars.base + bars.at;
  const handle = expose({
    get closedThisBar() {
      return timeframe.closedOn === bars.base + bars.at;
    },
    get closedLate() {
      return timeframe.isLate && closedNow();
    },
    get time() {
      return history.time[history.at];
    },
    get closeTime() {
      return history.closeTime[history.at];
    },
    get open() {
      return history.open[history.at];
    },
    get high() {
      return history.high[history.at];
    },
    get low() {
      return history.low[history.at];
    },
    get close() {
      return history.close[history.at];
    },
    get volume() {
      return history.volume[history.at];
    },
    get prior() {
      return periodAt(history, history.at - (timeframe.holdsBar && closedNow() ? 1 : 0));
    },
    bar: (/** @type {unknown} */ n) => periodAt(history, history.back("n in bar(n)", n)),
    ta: timeframe.ta,
    ...shared,
  });
  return run.checksReadiness && timeframe.isWatched
    ? watchedHandle(handle, history, timeframe.length.text)
    : handle;
}

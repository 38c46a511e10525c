// ctx.session. A session catches up with the bars when it is asked for, and at the end of each slice.

import { bars } from "../context/history.js";
import { constants, DAY, MINUTE } from "../engine/state.js";
import { requireCovered, schedules, sessionSchedule } from "./schedules.js";
import { Cursor } from "./windows.js";

/** @typedef {ReturnType<typeof beforeAnySession>} Session */

function beforeAnySession() {
  return {
    isOpen: false,
    key: /** @type {string | null} */ (null),
    isFirstBar: false,
    isLastBar: false,
    isEarlyClose: false,
    openTime: NaN,
    closeTime: NaN,
    minutesSinceOpen: NaN,
    open: NaN,
    high: NaN,
    low: NaN,
    close: NaN,
    volume: NaN,
    barCount: NaN,
    startedLate: false,
    previous: /** @type {{ key: string } | null} */ (null),
  };
}

/** @param {Session} session */
function archive(session) {
  const { key, openTime, closeTime, open, high, low, close, volume, startedLate } = session;
  if (key === null || key === session.previous?.key) return;
  session.previous = Object.freeze({ key, openTime, closeTime, open, high, low, close, volume, startedLate });
}

/**
 * Updates all of a session but its prices, for a bar at or past its open or close.
 * @param {Session} session @param {Cursor} cursor @param {number} position
 */
function crossEdge(session, cursor, position) {
  cursor.move(position);
  const { window, opens, closes } = cursor;
  session.isOpen = window !== null;
  session.isLastBar = window !== null && closes >= window.sessionClose;
  session.isFirstBar = window !== null && window.key !== session.key;
  if (session.isFirstBar || session.closeTime <= opens) archive(session);
  if (window === null || !session.isFirstBar) return;
  session.key = window.key;
  session.openTime = window.sessionOpen;
  session.closeTime = window.sessionClose;
  session.isEarlyClose = window.isEarlyClose;
  session.startedLate = opens > window.sessionOpen;
  session.open = bars.open[position];
  session.high = -Infinity;
  session.low = Infinity;
  session.volume = session.barCount = 0;
}

/**
 * @param {import("./schedules.js").Schedule} schedule
 * @returns {() => Session} The session at the current bar.
 */
function follow(schedule) {
  const { time, closeTime, high, low, close, volume } = bars;
  const cursor = new Cursor(schedule, bars);
  const session = beforeAnySession();
  const isIntraday = bars.barMs < DAY;
  let next = bars.base + bars.startFor(schedule.name);
  /** A bar that closes before this changes no flag. */
  let quietUntil = -Infinity;
  // Copies of the session's fields, which are quicker to read.
  let { isOpen, openTime, high: highest, low: lowest, volume: traded, barCount } = session;

  function catchUp() {
    const { at, base } = bars;
    for (let i = next - base; i <= at; i++) {
      if (closeTime[i] > cursor.until) crossEdge(session, cursor, i);
      else if (session.isOpen) {
        session.isFirstBar = false;
        session.isLastBar = closeTime[i] >= session.closeTime;
      }
      if (!session.isOpen) continue;
      if (high[i] > session.high) session.high = high[i];
      if (low[i] < session.low) session.low = low[i];
      session.close = close[i];
      session.volume += volume[i];
      session.barCount++;
    }
    next = base + at + 1;
    const opens = isIntraday || !session.isOpen ? time[at] : Math.max(cursor.opens, session.openTime);
    session.minutesSinceOpen = (opens - session.openTime) / MINUTE;
    quietUntil = session.isFirstBar || session.isLastBar ? -Infinity : cursor.until;
    ({ isOpen, openTime, high: highest, low: lowest, volume: traded, barCount } = session);
    return session;
  }

  // The usual call is one bar after the last, and far from an edge.
  return () => {
    const { at } = bars;
    if (bars.base + at !== next || !(closeTime[at] < quietUntil)) return catchUp();
    next++;
    session.minutesSinceOpen = (time[at] - openTime) / MINUTE;
    if (!isOpen) return session;
    if (high[at] > highest) session.high = highest = high[at];
    if (low[at] < lowest) session.low = lowest = low[at];
    session.close = close[at];
    session.volume = traded += volume[at];
    session.barCount = ++barCount;
    return session;
  };
}

/**
 * For calls whose result is only read on the spot, which need no copy.
 * @type {Map<unknown, () => Session>}
 */
const transientSessions = new Map();
let lastTransient = {};
let lastFollower = beforeAnySession;

/** @param {any} options @returns {Session} */
export function sessionNow(options) {
  if (options === lastTransient) return lastFollower();
  const transient = transientSessions.get(options);
  if (transient !== undefined) {
    lastTransient = options;
    return (lastFollower = transient)();
  }
  const schedule = sessionSchedule(options);
  const current = (schedule.session ??= follow(schedule));
  if (schedule.coverage !== null) requireCovered(schedule, bars.time[bars.at]);
  const s = current();
  if (constants.get(options)) {
    if (schedule.coverage === null) transientSessions.set(options, current);
    return s;
  }
  return {
    isOpen: s.isOpen,
    key: s.key,
    isFirstBar: s.isFirstBar,
    isLastBar: s.isLastBar,
    isEarlyClose: s.isEarlyClose,
    openTime: s.openTime,
    closeTime: s.closeTime,
    minutesSinceOpen: s.minutesSinceOpen,
    open: s.open,
    high: s.high,
    low: s.low,
    close: s.close,
    volume: s.volume,
    barCount: s.barCount,
    startedLate: s.startedLate,
    previous: s.previous,
  };
}

/** Brings every session up to date, before the bars that it needs leave the columns. */
export function catchUpSessions() {
  for (const schedule of schedules) schedule.session?.();
}

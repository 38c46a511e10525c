// Notices a stream that is meant to be updated on every bar, and misses some.

import { warnOnce } from "../context/mistakes.js";
import { IN_ON_BAR, run } from "../engine/state.js";
import { schedules } from "../time/schedules.js";

const LEAST_CONSECUTIVE = 5;

/**
 * Judges an update that follows a gap. A stream that is fed once a period or once a signal has few consecutive
 * updates, and one that is fed only in session resumes on a session's first bar: neither is a mistake.
 * @param {string} stream @param {number} consecutive How many updates came on the bar after the one before.
 * @param {number} gaps How many came later than that.
 */
export function checkGap(stream, consecutive, gaps) {
  if (run.phase !== IN_ON_BAR || consecutive < LEAST_CONSECUTIVE || consecutive * 2 < gaps) return;
  for (const schedule of schedules) {
    const session = schedule.session?.();
    if (session?.isFirstBar && !session.isLastBar) return;
  }
  const repair =
    "call it before any condition or return, or pass ta a series from series.declare, which misses no bar; " +
    "to leave a bar out on purpose, pass NaN";
  warnOnce("stream_skipped", `update is skipped on some bars, so ${stream} misses their values; ${repair}`);
}

// Limits.execution_seconds, as far as the engine can hold itself to it. The host's kill stands behind this.

import { halt, halted } from "./faults.js";
import { limits, LOADING, run, SLICE_BARS } from "./state.js";

export const CHECK_BARS = 50;
// Near a full stack a script can see when a loop calls `tick`, so that must not depend on the clock.
const FUEL = 15;
const MOST_STRIDE = 32;
/** How long loops are watched, once the time is up, to tell which one does not end. */
const WATCH_SECONDS = 0.03;

/** The time used before each of the latest blocks of bars. */
let checkpoints = [0];
/** The time that went on showing accum in each of those blocks. It gets only what the bars leave. */
let showing = [0];
/** Time on the processor's clock that went on the wire, and not on the definition. */
let overhead = 0;
let pausedAt = 0;
/** Reading the clock is slow, so quick loops do it only on every so many ticks. */
let stride = 1;
let ticksLeft = 0;
let lastTick = 0;
/** @type {{ until: number, turns: Map<number, number> } | null} */
let watched = null;

export function resumeClock() {
  overhead += run.host.cpuSeconds() - pausedAt;
}

export function pauseClock() {
  pausedAt = run.host.cpuSeconds();
}

const spent = () => run.host.cpuSeconds() - overhead;

/** Starts the time budget afresh, before the first bar and before each frame of a layer. */
export function restartBudget() {
  checkpoints = [spent()];
  showing = [0];
}

/** @param {number} seconds */
export function noteShowing(seconds) {
  showing[showing.length - 1] += seconds;
}

export const showingSeconds = () => showing.reduce((sum, seconds) => sum + seconds);

/** Call this only while the clock is paused. */
export function secondsLeft() {
  return limits.execution_seconds - Math.max(pausedAt - overhead - checkpoints[0], 0) - showingSeconds();
}

/** @param {import("./state.js").Place} place */
function outOfTime(place) {
  const what =
    run.phase === LOADING ? "the top level" : run.timeframe ? `${SLICE_BARS} consecutive bars` : "a frame";
  const message = `${place ? "this loop did not end in time: " : ""}${what} may take ${limits.execution_seconds} s (Limits.execution_seconds)`;
  const help = place
    ? "make sure that it ends, or do less in it"
    : "do less work: use ctx.ta, streams or running totals";
  return halt("timeout", message, help, place);
}

/**
 * Picks the loop to blame for a timeout: the outermost one still running, which has the fewest turns.
 * @returns {import("./state.js").Place}
 */
function blamedLoop() {
  const sites = [...(watched?.turns ?? [])].sort((a, b) => a[1] - b[1]);
  return sites.length ? [0, sites[0][0]] : null;
}

/** @param {boolean} isBlockEnd */
export function checkBudget(isBlockEnd) {
  const now = spent();
  if (watched || now - checkpoints[0] > limits.execution_seconds) outOfTime(blamedLoop());
  if (!isBlockEnd) return;
  checkpoints.push(now);
  if (showing.push(0) <= SLICE_BARS / CHECK_BARS) return;
  checkpoints.shift();
  showing.shift();
}

/**
 * Every loop counts its turns down, and calls this when the count runs out.
 * @param {number} site @returns {number} Turns until the next call.
 */
export function tick(site) {
  if (halted !== null) throw halt(halted.kind, halted.message, halted.help, null);
  if (--ticksLeft > 0) return FUEL;
  let now;
  try {
    now = spent();
  } catch {
    return FUEL;
  }
  if (now - checkpoints[0] <= limits.execution_seconds && !watched) {
    stride = now - lastTick > 0.002 ? 1 : stride < MOST_STRIDE ? 2 * stride : stride;
    ticksLeft = stride;
    lastTick = now;
    return FUEL;
  }
  watched ??= { until: now + WATCH_SECONDS, turns: new Map() };
  watched.turns.set(site, (watched.turns.get(site) ?? 0) + 1);
  if (now < watched.until) return 0;
  throw outOfTime(blamedLoop());
}

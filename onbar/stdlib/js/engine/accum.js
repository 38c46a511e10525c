// Copies ctx.accum for a result, in the time that the bars have left of Limits.execution_seconds.

import { wellFormedJson } from "../context/arguments.js";
import { noteShowing, secondsLeft, showingSeconds } from "./budget.js";
import { Snapshot } from "./snapshot.js";
import { limits, run } from "./state.js";

const WHOLE_CHARS = 4_000_000;
/** How many values of accum a push copies: at first, and once copying has used a quarter of the time. */
const BRIEF_VALUES = [10_000, 1000];
const CHARS_PER_VALUE = 20;
const CHECK_VALUES = 10_000;
const MANY_KEYS = 500;
const RETRY_PUSHES = 100;

/** Members of accum, and objects of many keys, that overflowed a brief copy. Even listing keys is slow. */
let large = new WeakSet();
let pushes = 0;

/** Leaves out whole what cannot fit, so that the small members beside it are kept. */
class BriefSnapshot extends Snapshot {
  /** @param {number} values */
  constructor(values) {
    super(values, values * CHARS_PER_VALUE, () => null);
  }

  /** @returns {any} */
  leaveOut() {
    this.isCut = true;
    return null;
  }

  /** @override @param {any} value @param {number} length */
  list(value, length) {
    return length > this.values ? this.leaveOut() : super.list(value, length);
  }

  /** @override @param {any} value */
  object(value) {
    if (large.has(value)) return this.leaveOut();
    const copied = super.object(value);
    const hasOverflowed = this.values < 1 || this.characters < 1;
    if (hasOverflowed && (this.path.length === 2 || Object.keys(copied ?? {}).length > MANY_KEYS))
      large.add(value);
    return copied;
  }
}

class TimedSnapshot extends Snapshot {
  /** @param {number} values @param {number} until On the processor's clock. */
  constructor(values, until) {
    super(values, WHOLE_CHARS, () => null);
    this.until = until;
    this.nextCheck = values - CHECK_VALUES;
    this.isLate = false;
  }

  /** @override */
  get isFull() {
    if (this.values < this.nextCheck) {
      this.nextCheck = this.values - CHECK_VALUES;
      this.isLate ||= run.host.cpuSeconds() > this.until;
    }
    return (this.isLate || this.values <= 0 || this.characters <= 0) && (this.isCut = true);
  }
}

/**
 * @param {object} accum @param {number | null} values The most to copy, or null for a brief copy.
 * @returns {string} A line that says why it was cut, if it was, and then its JSON.
 */
export function showAccum(accum, values) {
  // Even the least copy takes time, so a reader of every push would otherwise use it without bound.
  if (showingSeconds() >= limits.execution_seconds) return "time\n{}";
  const started = run.host.cpuSeconds();
  if (++pushes % RETRY_PUSHES === 0) large = new WeakSet();
  // Writing the copy as JSON takes the rest of the time.
  const snapshot =
    values === null
      ? new BriefSnapshot(BRIEF_VALUES[showingSeconds() < limits.execution_seconds / 4 ? 0 : 1])
      : new TimedSnapshot(values, started + 0.6 * secondsLeft());
  const text = wellFormedJson(snapshot.copy(accum) ?? {});
  noteShowing(run.host.cpuSeconds() - started);
  const isLate = snapshot instanceof TimedSnapshot && snapshot.isLate;
  return `${isLate ? "time" : snapshot.isCut ? "size" : ""}\n${text}`;
}

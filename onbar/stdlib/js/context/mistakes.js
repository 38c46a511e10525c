// Warnings for mistakes that JavaScript itself lets pass. Each is given once, as finding its place is slow.

import { here, warn } from "../engine/faults.js";

const MOST_MESSAGES = 200;

/** @type {Set<string>} */
const given = new Set();

/**
 * @param {string} code @param {string} message
 * @param {import("../engine/state.js").Place} [otherwise] The place, if no call of the definition is running.
 */
export function warnOnce(code, message, otherwise = null) {
  if (given.has(message) || given.size >= MOST_MESSAGES) return;
  given.add(message);
  warn(code, message, here() ?? otherwise);
}

/** @param {string} call The function with all its parameters. @param {string} [repair] */
export function warnOfSurplus(call, repair = "remove it, or put it among the options") {
  warnOnce("surplus_argument", `${call} takes no further argument, so one was ignored; ${repair}`);
}

/** @param {string} what @param {import("../engine/state.js").Place} [place] */
export function warnOfInfinity(what, place) {
  const repair = "this is usually a division by zero, so test the divisor first";
  warnOnce("infinity_skipped", `${what} was infinite, and was skipped like NaN; ${repair}`, place);
}

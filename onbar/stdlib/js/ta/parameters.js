// The types that a parameter of a ta function can have.

import { checkFinite, checkWhole, wrong } from "../context/arguments.js";
import { Series, seriesByHandle } from "../series/series.js";
import { requireCovered, sessionSchedule } from "../time/schedules.js";

/**
 * @typedef {object} ParameterType
 * @property {(what: string, value: any) => unknown} check Runs once for each distinct call.
 * @property {(value: any, what: string, sources: import("./sources.js").Sources) => unknown} [resolve] Gives a
 *   value that is the same for equal arguments.
 * @property {(resolved: any, time: number) => void} [checkBar] Throws if the bar that is read has no answer.
 */

const LONGEST_PERIOD = 1_000_000;

/** @type {ParameterType} */
export const PERIOD = {
  check(what, value) {
    if (value !== value)
      throw wrong(what, "a number of bars", value, "test a computed length with Number.isFinite first");
    if (!seriesByHandle.has(value)) return checkWhole(what, value, 1, LONGEST_PERIOD);
    throw wrong(
      what,
      "a number of bars",
      value,
      "periods come first, and a series goes last, as { source: x }",
    );
  },
};

/** A number of bars that may be 0. @type {ParameterType} */
export const DISTANCE = { check: (what, value) => checkWhole(what, value, 0, LONGEST_PERIOD) };

/** A number of bars in either direction. @type {ParameterType} */
export const OFFSET = { check: (what, value) => checkWhole(what, value, -LONGEST_PERIOD, LONGEST_PERIOD) };

/** @param {string} wanted @param {(value: number) => boolean} isAllowed @returns {ParameterType} */
function numberThatIs(wanted, isAllowed) {
  return {
    check(what, value) {
      if (!isAllowed(checkFinite(what, value))) throw wrong(what, wanted, value);
      return value;
    },
  };
}

export const FACTOR = numberThatIs("0 or more", (value) => value >= 0);
export const POSITIVE = numberThatIs("more than 0", (value) => value > 0);
export const FRACTION = numberThatIs("from 0 to 1", (value) => value >= 0 && value <= 1);
export const PERCENT = numberThatIs("from 0 to 100", (value) => value >= 0 && value <= 100);

/** @type {ParameterType} */
export const SESSION = {
  check: (_, schedule) => schedule,
  resolve: (options) => sessionSchedule(options),
  checkBar: requireCovered,
};

/** A series, or the name of a price. @type {ParameterType} */
export const SOURCE = {
  check: (_, source) => source,
  resolve: (given, what, sources) => sources.find(what, given),
};

/** Session options, or a condition. @type {ParameterType} */
export const ANCHOR = {
  check: (_, anchor) => anchor,
  resolve: (given, what, sources) =>
    typeof given === "object" && !seriesByHandle.has(given)
      ? sessionSchedule(given)
      : sources.find(what, given),
  checkBar: (anchor, time) => (anchor instanceof Series ? undefined : requireCovered(anchor, time)),
};

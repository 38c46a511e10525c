// The types that a parameter of a ta function can have.

import { checkFinite, checkWhole, wrong } from "../context/arguments.js";
import { requireCovered, sessionSchedule } from "../time/schedules.js";

/**
 * @typedef {object} ParameterType
 * @property {(what: string, value: any) => unknown} check Runs once for each distinct call.
 * @property {(value: any) => unknown} [resolve] Gives a value that is the same for equal arguments.
 * @property {(resolved: any, time: number) => void} [checkBar] Throws if the bar that is read has no answer.
 */

const LONGEST_PERIOD = 1_000_000;

/** @type {ParameterType} */
export const PERIOD = { check: (what, value) => checkWhole(what, value, 1, LONGEST_PERIOD) };

/** A number of bars that may be 0. @type {ParameterType} */
export const DISTANCE = { check: (what, value) => checkWhole(what, value, 0, LONGEST_PERIOD) };

/** @type {ParameterType} */
export const FACTOR = {
  check(what, value) {
    if (checkFinite(what, value) < 0) throw wrong(what, "0 or more", value);
    return value;
  },
};

/** @type {ParameterType} */
export const SESSION = {
  check: (_, schedule) => schedule,
  resolve: sessionSchedule,
  checkBar: requireCovered,
};

// The last argument of a ta function: { source, ago }, and a pivot's `ties`.

import { checkChoice, checkFields, fieldSet, wrong } from "../context/arguments.js";
import { constants } from "../engine/state.js";
import { seriesByHandle } from "../series/series.js";
import { DECLARE_A_SERIES } from "./sources.js";
import { parameterList, TA_FUNCTIONS } from "./table.js";

/** @typedef {{ source: unknown, ago: number, ties: string }} TaOptions */

const TA_OPTIONS = fieldSet("source", "ago");
const PIVOT_OPTIONS = fieldSet("source", "ago", "ties");

/** @type {TaOptions} */
export const NO_TA_OPTIONS = { source: undefined, ago: 0, ties: "none" };

/** What was read from the option objects that never change. @type {Map<unknown, TaOptions>} */
export const constantTaOptions = new Map();

/** As in `ta.sma(n, options)`. @param {string} name @param {string} options */
export function callWith(name, options) {
  return `ta.${name}(${[parameterList(name), options].filter(Boolean).join(", ")})`;
}

/**
 * @param {string} name @param {import("../context/history.js").History} history @param {any} options
 * @returns {TaOptions}
 */
export function readTaOptions(name, history, options) {
  const row = TA_FUNCTIONS[name];
  if (typeof options !== "object" || seriesByHandle.has(options)) {
    const help = row.source
      ? `write ${callWith(name, "{ source: x }")}, where x is a name such as "high", or a series: ${DECLARE_A_SERIES}`
      : `write ${callWith(name, "")}`;
    throw wrong(`the last argument of ta.${name}`, "an object { source, ago }", options, help);
  }
  const fields = row.hasTies ? PIVOT_OPTIONS : TA_OPTIONS;
  const { source, ago = 0, ties = "none" } = checkFields("the options object of ta", options, fields);
  if (ties !== "none") checkChoice("ties", ties, ["none", "left"]);
  history.back("ago", ago);
  const read = { source, ago: ago | 0, ties };
  if (constants.has(options)) constantTaOptions.set(options, read);
  return read;
}

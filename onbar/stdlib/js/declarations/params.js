// params.declare, and the values that the host gave in place of the defaults.

import {
  checkBoolean,
  checkChoice,
  checkColor,
  checkFinite,
  fieldSet,
  unknownName,
  wrong,
} from "../context/arguments.js";
import { fault, problemOf } from "../engine/faults.js";
import { show } from "../engine/snapshot.js";
import { EARLIEST_TIME, LATEST_TIME } from "../engine/state.js";
import { SOURCES } from "../ta/sources.js";
import {
  attempt,
  checkList,
  checkNewId,
  checkWords,
  declaration,
  DESCRIPTION_CHARS,
  NAME_CHARS,
  noteIssue,
  optional,
} from "./declaring.js";

/**
 * @typedef {{ id: string, type: string, min: number | null, max: number | null, options: (string | number)[]
 * | null }} ParamRule
 */
/**
 * A text was typed on a command line, and is read by the declared type.
 * @typedef {{ id: string, value: unknown, isText: boolean }} Override
 */

const PARAM_TYPES = ["number", "integer", "boolean", "string", "enum", "source", "color", "time"];
const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:\.\d{3})?)?(Z|[+-]\d\d:\d\d)?)?$/;
const PARAM_FIELDS = fieldSet("id", "type", "default", "description", "min", "max", "options");

/** @type {Map<string, object>} */
export const declaredParams = new Map();
/** @type {Record<string, unknown>} */
export const paramValues = {};
/** @type {Map<string, Override>} */
export const overrides = new Map();
/** @type {string[]} */
const overrideErrors = [];

/** @param {string} text A time that names no offset is in UTC. */
function parseTime(text) {
  const [, date, clock = "00:00", seconds = ":00", offset = "Z"] = ISO_TIME.exec(text.trim()) ?? [];
  // Date.parse would take 30 February for a day of March.
  const isDate = date && new Date(`${date}T00:00:00Z`).getUTCDate() === Number(date.slice(8));
  return isDate ? Date.parse(`${date}T${clock}${seconds}${offset}`) : NaN;
}

/** @param {string} what @param {any} value */
function checkTimeValue(what, value) {
  const time = typeof value === "string" ? parseTime(value) : value;
  // A year, 20240311 and epoch seconds would all pass for a time in early 1970.
  const isMistaken = time === value && time > 0 && time < 1e10;
  if (Number.isInteger(time) && time >= EARLIEST_TIME && time < LATEST_TIME && !isMistaken) return time;
  const wanted = 'a time: "2024-03-11", "2024-03-11T09:30-04:00" or epoch milliseconds';
  throw wrong(what, wanted, value);
}

/** @param {string} what @param {ParamRule} rule @param {any} value */
function checkParamValue(what, { type, min, max, options }, value) {
  if (type === "boolean") return checkBoolean(what, value);
  if (type === "string") return checkWords(what, value, DESCRIPTION_CHARS);
  if (type === "color") return checkColor(what, value);
  if (type === "time") return checkTimeValue(what, value);
  if (options) return checkChoice(what, value, options);
  const isRightType = type === "integer" ? Number.isSafeInteger(value) : Number.isFinite(value);
  if (isRightType && value >= (min ?? value) && value <= (max ?? value)) return value;
  const bounds = [min === null ? "" : ` at least ${min}`, max === null ? "" : ` at most ${max}`].filter(
    Boolean,
  );
  throw wrong(
    what,
    `${type === "integer" ? "a whole number" : "a number"}${bounds.length ? "," : ""}${bounds.join(" and")}`,
    value,
  );
}

/** @param {ParamRule} rule @param {string} text */
function readText({ type, options }, text) {
  if (type === "string" || options?.includes(text)) return text;
  if (type === "boolean") return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : text;
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : text;
}

/** @param {string} id @param {unknown} given */
function checkOptions(id, given) {
  const what = `the list of options of "${id}"`;
  const options = checkList(what, given, "a list of strings or numbers");
  if (
    options.length &&
    options.every((each) => Number.isFinite(each) || (typeof each === "string" && each.length <= NAME_CHARS))
  ) {
    return options;
  }
  throw wrong(what, "a list of strings or numbers, with at least one", given);
}

/** @param {string} id @param {Record<string, any>} given @returns {ParamRule} */
function checkRule(id, given) {
  const type = checkChoice(`the type of "${id}"`, given.type, PARAM_TYPES);
  const isNumeric = type === "number" || type === "integer";
  for (const [name, applies] of Object.entries({
    min: isNumeric,
    max: isNumeric,
    options: type === "enum",
  })) {
    if (!applies && given[name] !== undefined)
      noteIssue(fault(`a param of type "${type}" takes no ${name}`, "remove it"));
  }
  const [min, max] = ["min", "max"].map((name) =>
    optional(given[name], (value) => checkFinite(name, value), null),
  );
  if (min !== null && max !== null && min > max)
    throw fault(`the min of "${id}" (${min}) is above its max (${max})`);
  if (type === "source") return { id, type, min, max, options: SOURCES };
  return { id, type, min, max, options: type === "enum" ? checkOptions(id, given.options) : null };
}

/** @param {unknown} thrown */
function noteOverrideError(thrown) {
  const { message, help } = problemOf(thrown);
  overrideErrors.push(help ? `${message}; ${help}` : message);
}

export const declareParam = declaration("params.declare", PARAM_FIELDS, (given, site) => {
  const id = attempt(() => checkNewId("param id", given.id, declaredParams), null);
  const rule = id === null ? null : attempt(() => checkRule(id, given), null);
  // What follows may use the value, and should not fail for that as well.
  if (rule === null) return given.default;
  const standIn =
    rule.options?.[0] ??
    { boolean: false, string: "", color: "#000000", time: 0 }[rule.type] ??
    rule.min ??
    1;
  const fallback = attempt(() => checkParamValue(`the default of "${id}"`, rule, given.default), standIn);
  const description = optional(
    given.description,
    (text) => checkWords("description", text, DESCRIPTION_CHARS),
    null,
  );
  declaredParams.set(rule.id, { ...rule, default: fallback, description, site });
  let value = fallback;
  const override = overrides.get(rule.id);
  try {
    if (override) {
      const wanted = override.isText ? readText(rule, String(override.value)) : override.value;
      value = checkParamValue(`the param "${id}"`, rule, wanted);
    }
  } catch (thrown) {
    noteOverrideError(thrown);
  }
  // As an integer, where it is one, a value is a quick index.
  return (paramValues[rule.id] = typeof value === "number" && value === (value | 0) ? value | 0 : value);
});

/** What is wrong with the host's values, once every param has been declared. */
export function wrongOverrides() {
  for (const id of overrides.keys()) {
    if (declaredParams.has(id)) continue;
    noteOverrideError(
      unknownName(`there is no param ${show(id)}`, id, declaredParams.keys(), "none is declared"),
    );
  }
  return overrideErrors.slice(0, 20);
}

// Checks of what a definition passes in. Each returns the value, or throws with the accepted forms.

import { COLOR_FORMS, COLOR_PATTERN } from "../../../core/constants.json";
import INDICATOR_WORDS from "../../../core/indicator_words.json";
import { fault, overLimit } from "../engine/faults.js";
import { clip, show } from "../engine/snapshot.js";
import { EARLIEST_TIME, LATEST_TIME, limits } from "../engine/state.js";

const COLOR = new RegExp(COLOR_PATTERN);
const DATA_DEPTH = 32;

/**
 * @param {string} what @param {string} wanted @param {unknown} value @param {string | null} [help]
 * @param {string} [rule]
 */
export function wrong(what, wanted, value, help, rule) {
  if (value === undefined) return fault(`${what} is missing: it must be ${wanted}`, help, rule);
  return fault(`${what} must be ${wanted}, not ${show(value)}`, help, rule);
}

/** @param {Iterable<unknown>} names */
function listOf(names) {
  return clip(Array.from(names, (name) => show(name)).join(", "), 500);
}

/** @param {string} a @param {string} b */
function editDistance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(row[j] + Number(a[i] !== b[j]), row[j + 1] + 1, next[j] + 1));
    row = next;
  }
  return row[b.length];
}

/** The indicators that a name mentions: "ema" for "fastEma9". @param {string} name */
function indicatorsIn(name) {
  const indicator = new RegExp(`^(?:${INDICATOR_WORDS.join("|")})$`, "i");
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words
    .filter((word) => indicator.test(word))
    .join()
    .toLowerCase();
}

/** @param {unknown} name @param {unknown[]} known @returns {string | null} */
function didYouMean(name, known) {
  if (typeof name !== "string" || name.length > 80) return null;
  const asked = indicatorsIn(name);
  let best = null;
  let least = Math.max(2, name.length / 3) + 0.5;
  for (const candidate of known) {
    if (typeof candidate !== "string" || Math.abs(candidate.length - name.length) >= least) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance >= least || distance >= candidate.length) continue;
    const offered = asked && distance ? indicatorsIn(candidate) : "";
    if (!offered || offered === asked) [best, least] = [candidate, distance];
  }
  return best && `did you mean "${best}"?`;
}

/**
 * @param {string} message @param {unknown} name @param {Iterable<unknown>} names @param {string} ifNone
 * @param {string} [rule]
 */
export function unknownName(message, name, names, ifNone, rule) {
  const known = [...names];
  const near = didYouMean(name, known);
  return fault(
    message,
    known.length ? `${near ? `${near} Use` : "use"} one of ${listOf(known)}` : ifNone,
    rule,
  );
}

/** @typedef {Record<string, true>} FieldSet */

/** @param {string[]} names @returns {FieldSet} */
export function fieldSet(...names) {
  const fields = Object.create(null);
  for (const name of names) fields[name] = true;
  return fields;
}

/** @param {string} what @param {string} name @param {FieldSet} fields @param {string} [rule] */
export function unknownField(what, name, fields, rule) {
  return unknownName(`${what} has no field ${show(name)}`, name, Object.keys(fields), "it takes none", rule);
}

/** @param {string} what @param {any} value @param {FieldSet} fields @returns {Record<string, any>} */
export function checkFields(what, value, fields) {
  if (typeof value !== "object" || value === null) {
    throw wrong(what, `an object { ${Object.keys(fields).join(", ")} }`, value);
  }
  for (const name in value) if (fields[name] !== true) throw unknownField(what, name, fields);
  return value;
}

/**
 * @template T @param {string} what @param {any} value @param {readonly T[]} choices @param {string} [rule]
 * @returns {T}
 */
export function checkChoice(what, value, choices, rule) {
  if (choices.includes(value)) return value;
  throw wrong(what, `one of ${listOf(choices)}`, value, didYouMean(value, [...choices]), rule);
}

/**
 * @param {string} what @param {any} value @param {number} least @param {number} most @param {string} [rule]
 * @returns {number}
 */
export function checkWhole(what, value, least, most, rule) {
  if (Number.isInteger(value) && value >= least && value <= most) return value | 0;
  throw wrong(what, `a whole number from ${least} to ${most}`, value, null, rule);
}

const NOT_READY =
  "ta values and earlier bars are NaN until there are enough bars, so test with Number.isFinite first";

/** @param {string} what @param {any} value @returns {number} */
export function checkFinite(what, value) {
  if (typeof value === "number" && value - value === 0) return value;
  throw wrong(what, "a finite number", value, value !== value ? NOT_READY : null);
}

/** @param {string} what @param {any} value @returns {number} */
export function checkTime(what, value) {
  if (typeof value === "number" && value >= EARLIEST_TIME && value < LATEST_TIME) return Math.floor(value);
  throw wrong(
    what,
    "a time in epoch milliseconds, such as ctx.time",
    value,
    value !== value ? NOT_READY : null,
  );
}

/** @param {string} what @param {any} value @returns {boolean} */
export function checkBoolean(what, value) {
  if (typeof value === "boolean") return value;
  throw wrong(what, "true or false", value);
}

/**
 * @param {string} what @param {any} value @param {string} signature @param {string} [rule]
 * @returns {Function}
 */
export function checkFunction(what, value, signature, rule) {
  if (typeof value === "function") return value;
  throw wrong(what, `a function ${signature}`, value, null, rule);
}

/** A string's length counts an emoji twice, and this counts it once. @param {string} text */
function characterCount(text) {
  return text.replace(/[\ud800-\udbff](?=[\udc00-\udfff])/g, "").length;
}

/** @param {string} what @param {any} value @param {string} limit @returns {string} */
export function checkText(what, value, limit) {
  if (typeof value !== "string") throw wrong(what, "a string", value, "convert a value with String(…)");
  const most = limits[limit];
  if (value.length <= most || (value.length <= 2 * most && characterCount(value) <= most)) return value;
  throw overLimit(limit, `${what} is too long, at ${characterCount(value)} characters`, "shorten it");
}

/** @param {string} what @param {any} value @returns {string} */
export function checkColor(what, value) {
  if (typeof value === "string" && value.length < 80 && COLOR.test(value)) return value;
  throw wrong(what, COLOR_FORMS, value);
}

/** @param {string} text @param {number} most Bytes of UTF-8. */
export function fitsBytes(text, most) {
  if (text.length * 3 <= most) return true;
  if (text.length > most) return false;
  const wide = text.replace(/[\0-\x7f]+/g, "");
  return text.length - wide.length + encodeURI(wide).length / 3 <= most;
}

/**
 * JSON that any parser takes: the host's refuses a lone surrogate.
 * @param {unknown} value @returns {string}
 */
export function wellFormedJson(value) {
  const text = JSON.stringify(value);
  if (!text?.includes("\\ud")) return text;
  return text.replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length === 2 ? found : "\ufffd"));
}

/**
 * @param {string} what @param {unknown} value @param {string} limit @param {number} unit Bytes.
 * @returns {string}
 */
export function checkData(what, value, limit, unit) {
  let text;
  try {
    text = wellFormedJson(value);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  if (text === undefined) throw wrong(what, "JSON data, with no cycle, function or BigInt", value);
  if (!fitsBytes(text, limits[limit] * unit)) {
    throw overLimit(
      limit,
      `${what} is too large, at ${characterCount(text)} characters of JSON`,
      "keep less in it",
    );
  }
  if (isTooDeep(text)) throw fault(`${what} is nested more than ${DATA_DEPTH} deep`, "flatten it");
  return text;
}

/** @param {string} json */
function isTooDeep(json) {
  const brackets = json.replace(/"(?:[^"\\]+|\\.)*"|[^[\]{}"]+/g, "");
  let depth = 0;
  for (let index = 0; index < brackets.length && depth <= DATA_DEPTH; index++) {
    depth += brackets[index] === "[" || brackets[index] === "{" ? 1 : -1;
  }
  return depth > DATA_DEPTH;
}

/** @param {string} json */
export function frozenData(json) {
  return JSON.parse(json, (_, value) => Object.freeze(value));
}

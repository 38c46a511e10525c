// What the declarations share. A bad one is noted and loading goes on, so that one pass reports them all.

import { MOST_ISSUES } from "../../../core/constants.json";
import { unknownField, wrong } from "../context/arguments.js";
import { fault, halted, here, overLimit, problemOf } from "../engine/faults.js";
import { show } from "../engine/snapshot.js";
import { limits, LOADING, run } from "../engine/state.js";

/** @type {import("../engine/faults.js").Problem[]} */
export const declarationIssues = [];

/** @param {unknown} thrown @param {import("../engine/state.js").Place} [place] */
export function noteIssue(thrown, place) {
  if (halted) throw thrown;
  if (declarationIssues.length >= MOST_ISSUES) return;
  const problem = problemOf(thrown);
  declarationIssues.push({ ...problem, place: place ?? problem.place });
}

/** @template T, U @param {() => T} check @param {U} fallback @returns {T | U} */
export function attempt(check, fallback) {
  try {
    return check();
  } catch (thrown) {
    noteIssue(thrown);
    return fallback;
  }
}

/**
 * @template T, U @param {unknown} value @param {(value: any) => T} check @param {U} fallback @returns {T | U}
 */
export function optional(value, check, fallback) {
  return value === undefined ? fallback : attempt(() => check(value), fallback);
}

/**
 * A copy of an object's fields, after noting the unknown ones.
 * @param {string} what @param {any} given @param {import("../context/arguments.js").FieldSet} fields
 * @param {string} [rule] @returns {Record<string, any>}
 */
export function knownFields(what, given, fields, rule) {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw wrong(what, `an object { ${Object.keys(fields).join(", ")} }`, given, null, rule);
  }
  for (const name in given) if (!fields[name]) noteIssue(unknownField(what, name, fields, rule));
  return Object.fromEntries(Object.keys(fields).map((name) => [name, given[name]]));
}

/**
 * @template T @param {string} call @param {import("../context/arguments.js").FieldSet} fields
 * @param {(given: Record<string, any>, site: import("../engine/state.js").Place) => T} declare
 */
export function declaration(call, fields, declare) {
  return (/** @type {unknown} */ given) => {
    if (run.phase !== LOADING)
      throw fault(`${call} can be called only while the files load`, "move it to the top level");
    return attempt(() => declare(knownFields(`the argument of ${call}`, given, fields), here()), undefined);
  };
}

/** @param {string} what @param {unknown} id @param {string} [rule] @returns {string} */
export function checkId(what, id, rule) {
  if (typeof id === "string" && /^[A-Za-z][A-Za-z0-9_]{0,63}$/.test(id)) return id;
  throw wrong(
    what,
    'a letter, then up to 63 letters, digits or underscores, such as "or_break"',
    id,
    null,
    rule,
  );
}

/** @param {string} noun @param {unknown} id @param {Map<string, unknown>} taken */
export function checkNewId(noun, id, taken) {
  const checked = checkId(`the ${noun}`, id);
  if (taken.has(checked)) throw fault(`the ${noun} ${show(id)} is declared twice`, "remove or rename one");
  if (taken.size >= limits.declarations)
    throw overLimit("declarations", `the ${noun} ${show(id)} is number ${taken.size + 1}`, "declare fewer");
  return checked;
}

/**
 * Checks a text that is shown to people, such as a name or a description.
 * @param {string} what @param {unknown} text @param {number} most @param {string} [rule] @returns {string}
 */
export function checkWords(what, text, most, rule) {
  if (typeof text === "string" && text.length <= most) return text;
  throw wrong(what, `a string of at most ${most} characters`, text, null, rule);
}

/**
 * @param {string} what @param {unknown} list @param {string} wanted @param {string} [rule] @returns {any[]}
 */
export function checkList(what, list, wanted, rule) {
  if (!Array.isArray(list) || list.length > limits.declarations) throw wrong(what, wanted, list, null, rule);
  return Array.from({ length: Math.min(list.length, limits.declarations) }, (_, index) => list[index]);
}

export const NAME_CHARS = 200;
export const DESCRIPTION_CHARS = 4000;

// Errors that name their cause and repair, the failure that ends a run, and warnings.

import { MOST_WARNINGS } from "../../../core/constants.json";
import { isStackOverflow, isWriteToFrozen, placeOf, placesOf } from "./engines.js";
import { clip, peek, show } from "./snapshot.js";
import { limits } from "./state.js";
import { absentGlobalHelp } from "./subset.js";

/** @typedef {import("./state.js").Place} Place */
/** @typedef {{ kind: string, rule: string, message: string, help: string | null, place: Place }} Problem */

const MESSAGE_CHARS = 1000;

/** @type {WeakMap<object, { message: string, help: string | null, rule: string }>} */
const explanations = new WeakMap();

/** @param {string} message @param {string | null} [help] @param {string} [rule] @returns {Error} */
export function fault(message, help = null, rule = "declaration") {
  const error = new Error(help ? `${message}; ${help}` : message);
  explanations.set(error, { message, help, rule });
  return error;
}

/**
 * Set once. A definition can catch the error that goes with it, but the run still ends.
 * @type {Problem | null}
 */
export let halted = null;

/** @param {string} kind @param {string} message @param {string | null} help @param {Place} [place] */
export function halt(kind, message, help, place = here()) {
  halted ??= { kind, rule: "limit", message, help, place };
  return fault(message, help);
}

/** @param {string} name @param {string} excess @param {string} help */
export function overLimit(name, excess, help) {
  return halt("limit", `${excess}; Limits.${name} allows ${limits[name]}`, help);
}

/** @param {"events" | "items"} limit @param {string} id */
export function resultIsFull(limit, id) {
  const help = `${limit === "events" ? "emit" : "draw"} less often, as with oncePer or a key, or run on fewer bars`;
  return overLimit(limit, `with "${id}", the result would hold too many ${limit}`, help);
}

/** The definition's innermost call. */
export function here() {
  return placeOf(new Error());
}

/** Text that is the same only for the same call, made through the same callers. */
export function hereWithCallers() {
  return placesOf(new Error()).join(" ");
}

let lastThrow = { site: -1, value: /** @type {unknown} */ (undefined) };

/**
 * The linker calls this at each `throw`, since only an Error knows its own place.
 * @param {number} site @param {unknown} value
 */
export function noteThrow(site, value) {
  lastThrow = { site, value };
  return value;
}

/** @param {any} thrown @returns {Problem} */
export function problemOf(thrown) {
  const isError = Error.isError(thrown);
  /** @type {Place} */
  const thrownAt = lastThrow.site >= 0 && Object.is(lastThrow.value, thrown) ? [0, lastThrow.site] : null;
  const place = (isError ? placeOf(thrown) : null) ?? thrownAt;
  const explained = isError ? explanations.get(thrown) : undefined;
  if (explained)
    return { kind: "script", ...explained, message: clip(explained.message, MESSAGE_CHARS), place };
  const message = isError ? errorText(thrown) : `${show(thrown, MESSAGE_CHARS)} was thrown`;
  const absent = absentGlobalHelp(message);
  const help = absent ?? engineHelp(message);
  return { kind: "script", rule: absent ? "forbidden-global" : "top-level", message, help, place };
}

/** @param {object} error */
export function errorText(error) {
  const parts = [peek(error, "name"), peek(error, "message")].filter(
    (part) => part !== "" && part !== undefined,
  );
  return parts.map((part) => (typeof part === "string" ? clip(part, MESSAGE_CHARS) : show(part))).join(": ");
}

/** @param {string} message */
function engineHelp(message) {
  if (isWriteToFrozen(message)) {
    return "built-ins, ctx and what it returns cannot be changed: copy the object, or keep state in ctx.accum";
  }
  if (isStackOverflow(message)) return "end the recursion, or use a loop";
  return null;
}

/** @type {Map<string, [string, string, Place]>} */
export const warnings = new Map();

/** Warns once for each code and place. @param {string} code @param {string} message @param {Place} place */
export function warn(code, message, place) {
  const key = `${code} ${place}`;
  if (!warnings.has(key) && warnings.size < MOST_WARNINGS) warnings.set(key, [code, message, place]);
}

// All that the runtime knows of V8: its stack traces, the wording of its errors, and where its built-ins
// differ from QuickJS's. linker/v8.py is the host's side.

import { stackText } from "./stack_text.js";

const MOST_FRAMES = 24;
// Every error has this getter as its own. It writes the trace when it is first called.
const readStack = Object.getOwnPropertyDescriptor(new Error(), "stack")?.get;

/** @type {WeakMap<object, [number, number][]>} */
const places = new WeakMap();

/** The program follows blank lines, and earlier lines are the runtime's own, or Deno's. */
let blankLines = 0;

/** @param {number} count */
export function setBlankLines(count) {
  blankLines = count;
}

/** @param {any} error @returns {[number, number][]} The program's frames, innermost first. */
export function placesOf(error) {
  readStack?.call(error);
  return places.get(error) ?? [];
}

/**
 * Deno's own trace would name the host's files, and would run the error's getters.
 * @param {object} error @param {{ getLineNumber(): number, getColumnNumber(): number }[]} frames
 */
function writeTrace(error, frames) {
  const own = frames.filter((frame) => frame.getLineNumber() > blankLines);
  /** @type {[number, number][]} */
  const found = own.map((frame) => [frame.getLineNumber(), frame.getColumnNumber()]);
  // In a recursion V8 finds the stack full on entering a function, and QuickJS at the call.
  const isFull = own[0] === frames[0] && stackText(error) === "Maximum call stack size exceeded";
  places.set(error, isFull && new Set(found.map(String)).size < found.length ? found.slice(1) : found);
  return stackText(error);
}

/** Call before the built-ins are frozen. */
export function prepareBuiltIns() {
  Object.defineProperty(Error, "prepareStackTrace", { value: writeTrace });
  Object.defineProperty(Error, "stackTraceLimit", { value: MOST_FRAMES });
  // RegExp.$1 and its kin would show a script the runtime's last match.
  for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(RegExp))) {
    if (get) Reflect.deleteProperty(RegExp, name);
  }
  Reflect.deleteProperty(Date.prototype, "toTemporalInstant");
  for (const name of /** @type {const} */ (["toString", "toTimeString"])) {
    const withZoneName = Date.prototype[name];
    Date.prototype[name] = {
      [name]() {
        return withZoneName.call(this).replace(/ \(.*/, "");
      },
    }[name];
  }
  String.prototype.localeCompare = localeCompare;
  for (const value of [atob, btoa]) Object.defineProperty(globalThis, value.name, { value });
}

/** QuickJS has this and `btoa`, which V8 leaves to a browser. @param {unknown} text */
function atob(text) {
  return Array.from(Uint8Array.fromBase64(`${text}`), (byte) => String.fromCharCode(byte)).join("");
}

/** @param {unknown} text */
function btoa(text) {
  if (/[^\0-\xff]/.test(`${text}`)) throw new RangeError("btoa takes only characters up to U+00FF");
  return Uint8Array.from(`${text}`, (character) => character.charCodeAt(0)).toBase64();
}

/** By code points, as in QuickJS, and by no locale. @this {unknown} @param {unknown} other */
function localeCompare(other) {
  const [left, right] = [String.prototype.normalize.call(this), `${other}`.normalize()];
  for (let at = 0; at < left.length && at < right.length; at++) {
    const difference = Number(left.codePointAt(at)) - Number(right.codePointAt(at));
    if (difference) return difference;
  }
  return Math.sign(left.length - right.length);
}

/** @type {number[]} */
let padding = [];

/**
 * Overflows the stack now, where that would otherwise happen within so many frames.
 * Arguments fill it, since a frame's size changes as V8 compiles. Compiling and asking the host need 80 KB more.
 * @param {number} frames
 */
export function requireStack(frames) {
  const count = 16_000 + 32 * frames;
  if (padding.length !== count) padding = new Array(count).fill(0);
  Reflect.apply(Function.prototype, undefined, padding);
}

/** @param {string} text An error's name and message. */
export const isWriteToFrozen = (text) =>
  /^TypeError: .*(read.only|not extensible|which has only a getter)/.test(text);

// All that the runtime knows of QuickJS: its stack traces, and the wording of its errors.
// linker/quickjs.py is the host's side.

import { stackText } from "./stack_text.js";

const MOST_FRAMES = 24;
const STACK_CHARS = 8000;
const FRAME = /<input>:(\d{1,8}):(\d{1,8})\)?$/gm;
// The engine's own getter ignores a `stack` that a script has put on an error.
const readStack = /** @type {any} */ (Object.getOwnPropertyDescriptor(Error.prototype, "stack"))?.get;

/** Frames name no file, so the program follows blank lines, and earlier lines are the runtime's own. */
let blankLines = 0;

/** @param {number} count */
export function setBlankLines(count) {
  blankLines = count;
}

/** @param {unknown} error @returns {[number, number][]} The program's frames, from the innermost. */
export function placesOf(error) {
  const stack = readStack.call(error);
  if (typeof stack !== "string") return [];
  const frames = [...stack.slice(0, STACK_CHARS).matchAll(FRAME)];
  return frames.flatMap(([, line, column]) =>
    Number(line) > blankLines ? [[Number(line), Number(column)]] : [],
  );
}

/** A script's stack trace hook would be handed the runtime's own functions. */
export function prepareBuiltIns() {
  /** @type {any} */ (Error).stackTraceLimit = MOST_FRAMES;
  Object.defineProperty(Error.prototype, "stack", {
    get() {
      return placesOf(this).length ? stackText(this) : readStack.call(this);
    },
  });
  Object.defineProperty(Error, "captureStackTrace", { value: () => {} });
  Object.defineProperty(Error, "prepareStackTrace", { value: undefined });
  Object.defineProperty(Error, "stackTraceLimit", { value: MOST_FRAMES });
}

/**
 * Overflows the stack now, where that would otherwise happen within so many frames.
 * @param {number} frames @returns {number}
 */
export function requireStack(frames) {
  return frames && requireStack(frames - 1) + 1;
}

/** @param {string} text An error's name and message. */
export const isWriteToFrozen = (text) => /^TypeError: .*(is read-only|not extensible|no setter)/.test(text);

// What differs from one engine to another. Each has a file with the same exports.

import * as quickjs from "./quickjs.js";
import * as v8 from "./v8.js";

const isQuickJs = "InternalError" in globalThis;
export const { isWriteToFrozen, placesOf, prepareBuiltIns, requireStack, setBlankLines } = isQuickJs
  ? quickjs
  : v8;

/** @param {unknown} error @returns {import("./state.js").Place} The program's innermost frame. */
export const placeOf = (error) => placesOf(error)[0] ?? null;

/** @param {string} text An error's name and message. */
export const isStackOverflow = (text) => text === "RangeError: Maximum call stack size exceeded";

/** @param {string} text An error's name and message. @returns The variable that it calls undeclared. */
export const undeclaredName = (text) => /^ReferenceError: (\w+) is not defined$/.exec(text)?.[1];

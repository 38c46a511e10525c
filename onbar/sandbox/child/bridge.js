// Stands between an engine's binding and an image's entry function. It is evaluated before the image, so
// what it captures here is the engine's own, whatever the image or a script does to the globals later.
(() => {
  "use strict";
  const EVALUATE = 1;
  const ESCAPED = 2;
  const MOST_CHARACTERS = 8000;

  const scope = /** @type {any} */ (globalThis);
  const { askHost, cpuSeconds } = scope;
  delete scope.askHost;
  delete scope.cpuSeconds;

  const evaluate = eval;
  const { parse } = JSON;
  const { TypeError, String, Uint8Array } = globalThis;
  const { fromBase64, prototype: bytePrototype } = /** @type {any} */ (Uint8Array);
  const { call } = Function.prototype;
  const slice = call.bind(String.prototype.slice);
  const toWellFormed = call.bind(String.prototype.toWellFormed);
  const replaceAll = call.bind(String.prototype.replaceAll);
  const indexOf = call.bind(String.prototype.indexOf);
  const toBase64 = call.bind(bytePrototype.toBase64);

  /**
   * The binding refuses a lone surrogate and a string that is still a rope of its parts, and cuts one short
   * at a NUL. JSON holds neither character, so only the text of an error is ever changed.
   * @param {string} text @returns {string}
   */
  const portable = (text) => toWellFormed(indexOf(text, "\0") < 0 ? text : replaceAll(text, "\0", "\ufffd"));

  /** @type {Uint8Array | null} */
  let attached = null;

  const host = Object.freeze({
    /** @param {string} question @returns {string} */
    ask(question) {
      const answer = askHost(portable(question));
      return answer[0] === "e" ? parse(slice(answer, 1)) : slice(answer, 1);
    },
    /** @returns {number} */
    cpuSeconds: () => cpuSeconds(),
    /** These go out after the text of this call's reply. @param {Uint8Array} bytes */
    attach(bytes) {
      attached = bytes;
    },
  });

  /** Reading a thrown value runs script code, which may throw again. @param {() => unknown} read */
  function textOf(read) {
    try {
      return portable(slice(String(read()), 0, MOST_CHARACTERS));
    } catch {
      return "";
    }
  }

  /** @type {((operation: string, argument: any, capabilities: typeof host, data: Uint8Array) => string) | undefined} */
  let entry;
  /** @type {any} */
  let thrown;

  /**
   * The first call loads the image. Returns null if something was thrown.
   * @param {string} operation @param {string} text @param {number} flags
   * @param {Uint8Array | string} data The bytes, or their base64.
   */
  function invoke(operation, text, flags, data) {
    attached = null;
    try {
      let argument = flags & ESCAPED ? parse(text) : text;
      if (flags & EVALUATE) argument = evaluate(argument);
      if (entry === undefined) {
        if (typeof argument !== "function") throw new TypeError("the value of an image must be a function");
        entry = argument;
        return "";
      }
      const reply = entry(operation, argument, host, typeof data === "string" ? fromBase64(data) : data);
      if (typeof reply !== "string") throw new TypeError(`the entry returned ${typeof reply}, not a string`);
      return portable(reply);
    } catch (error) {
      thrown = error;
      return null;
    }
  }

  /** @param {boolean} wantStack */
  function describe(wantStack) {
    return wantStack ? textOf(() => thrown.stack ?? "") : textOf(() => thrown) || "a value with no text was thrown";
  }

  /** @param {number} least Fewer bytes are given as base64. */
  const attachment = (least) => (attached && attached.length < least ? toBase64(attached) : attached);

  /** @param {number} size */
  const newArray = (size) => new Uint8Array(size);

  /** @type {Record<string, Function>} */
  const parts = { invoke, describe, attachment, newArray };
  return (/** @type {string} */ name) => parts[name];
})();
